// Pictures of a model from all round, which its cards are made to match.
#pragma once

#include "bake/impostor/lighting.h"
#include "image/transfer.h"

enum {
    KILN_PROBE_COUNT = 25
};

typedef struct ViewProbe {
    Camera camera;      // just holds the model
    Layers layers;      // albedo and normals; NULL when the model is seen on edge
    double area;        // of the silhouette
    double opaque_area; // the same, with each part weighted by its opacity
    double shown[3];    // the mean colour of that, under the lighting
    Float4 mean_normal;
} ViewProbe;

typedef struct ViewProbes {
    ViewProbe items[KILN_PROBE_COUNT];
    double mean_area;
    Lighting lighting;
    Transfer transfer;
} ViewProbes;

// From the horizon to about 30 degrees above it, all round.
Camera kiln_probe_camera(uint32_t probe);
// False when memory runs out or the work is cancelled.
bool kiln_probes_render(const Work *work, Model model, const Finish *finish, Arena *arena, ViewProbes *probes);
// The pixel whose line of sight passes through `point`, or KILN_NONE if it shows nothing.
uint32_t kiln_probe_pixel(const ViewProbe *probe, Vec3 point);

static inline Float4 kiln_probe_normal(const ViewProbe *probe, size_t pixel) {
    const float *normal = probe->layers.normals + pixel * 3;
    return (Float4){normal[0], normal[1], normal[2], 0};
}

static inline Float4 kiln_probe_to_eye(const ViewProbe *probe) {
    return -kiln_float4(probe->camera.forward);
}
