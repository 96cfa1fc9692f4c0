// Pictures of a model from all round, which its cards are made to match, and the light under which the two are
// compared: a plain sky, and a sun in each part of it in turn.
#pragma once

#include "bake/impostor/mean_material.h"
#include "image/transfer.h"

enum {
    KILN_SUN_SET_COUNT = 8
};

// Four suns, one in each lane. They stand a quarter of a turn apart, at four heights.
typedef struct SunSet {
    Float4 x, y, z;
} SunSet;

typedef struct Lighting {
    SunSet sets[KILN_SUN_SET_COUNT]; // together, spread evenly over the sky
    float metallic;
    float roughness;
    bool is_unlit;
} Lighting;

// Under each sun of a set, a surface sends `albedo * tinted + plain` to the eye.
typedef struct Reflection {
    Float4 tinted;
    Float4 plain;
} Reflection;

// Both vectors have unit length. Any number picks a set.
Reflection kiln_reflect(const Lighting *lighting, uint32_t set, Float4 normal, Float4 to_eye);

// One channel as a display shows it, averaged over the suns.
typedef struct Shown {
    float value;
    float slope; // how it grows with the logarithm of the albedo
} Shown;

Shown kiln_shown(Reflection reflection, float albedo);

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
bool kiln_probes_render(const Work *work, Model model, const MeanMaterial *mean_material, Arena *arena,
                        ViewProbes *probes);
// The pixel whose line of sight passes through `point`, or KILN_NONE if it shows nothing.
uint32_t kiln_probe_pixel(const ViewProbe *probe, Vec3 point);

static inline Float4 kiln_probe_normal(const ViewProbe *probe, size_t pixel) {
    const float *normal = probe->layers.normals + pixel * 3;
    return (Float4){normal[0], normal[1], normal[2], 0};
}

static inline Float4 kiln_probe_to_eye(const ViewProbe *probe) {
    return -kiln_float4(probe->camera.forward);
}
