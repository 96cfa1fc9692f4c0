// The pictures of an impostor: where they are taken from, and the atlases that hold them.
#pragma once

#include "base/float4.h"
#include "base/work.h"
#include "options/settings.h"
#include "raster/render.h"

enum {
    KILN_IMPOSTOR_CUTOFF = 128,
    KILN_FAINTEST = 40, // the least opacity at which a blended surface counts towards the silhouette
    KILN_MAX_PLANES = KILN_MAX_UPRIGHT_CARDS / 2 + 1,
};

typedef struct ImpostorFrame {
    Camera camera; // square, with the empty margin; a card's has its origin on the card
    Bitmap albedo;
    Bitmap normals; // along the camera's right and up, and towards it
    float *depths;  // cards only
} ImpostorFrame;

// Cards come in pairs, back to back. The last pair lies flat, and the others cross in one upright axis.
typedef struct Frames {
    ImpostorFrame *items;
    uint32_t count;
    uint32_t columns;
    uint32_t size;
    Vec3 axis;       // a point on it
    bool is_blended; // alpha is opacity, and not a cut-out
} Frames;

// The direction on the horizon at this fraction of a turn from +Z towards +X.
Vec3 kiln_horizon_direction(double turns);
// Sets up the cameras. Check the arena before use.
Frames kiln_frames_plan(Model model, const kiln_bake_options *settings, Arena *arena);

// These return false when memory runs out or the work is cancelled.
bool kiln_frames_render(const Work *work, Model model, bool with_depths, Frames *frames, Arena *arena);

typedef struct Atlases {
    Bytes albedo; // PNG files
    Bytes normals;
} Atlases;

bool kiln_frames_pack(const Work *work, const Frames *frames, Arena *arena, Atlases *atlases);

static inline uint32_t kiln_frames_rows(const Frames *frames) {
    return (frames->count + frames->columns - 1) / frames->columns;
}

// `x` and `y` are in texels from the frame's top left corner.
static inline Vec3 kiln_frame_point(const ImpostorFrame *frame, double x, double y) {
    const Camera *camera = &frame->camera;
    const Vec3 across = kiln_scale(camera->right, (x / frame->albedo.width - 0.5) * camera->width);
    const Vec3 up = kiln_scale(camera->up, (0.5 - y / frame->albedo.height) * camera->height);
    return kiln_add(camera->origin, kiln_add(across, up));
}

// The least alpha of a texel that counts as part of the picture.
static inline uint8_t kiln_frames_cutoff(const Frames *frames) {
    return frames->is_blended ? KILN_FAINTEST : KILN_IMPOSTOR_CUTOFF;
}

// No normal may point away from its frame's camera, as engines that rebuild the third component assume.
#define KILN_MIN_NORMAL_Z 0.01F

// These two take a normal in its frame's axes. It need not have unit length.
static inline void kiln_normal_store(Float4 normal, uint8_t *texel) {
    const Float4 unit = kiln_float4_unit((Float4){normal[0], normal[1], KILN_MAX(normal[2], KILN_MIN_NORMAL_Z), 0});
    const Float4 bytes = unit * 127.5F + 128;
    for (size_t c = 0; c < 3; c++) {
        texel[c] = (uint8_t)bytes[c];
    }
}

static inline Float4 kiln_normal_load(const uint8_t *texel) {
    return ((Float4){texel[0], texel[1], texel[2], 127.5F} - 127.5F) * (1 / 127.5F);
}

// From a direction in the world to the frame's axes.
static inline Float4 kiln_frame_axes(const ImpostorFrame *frame, Float4 world) {
    const Camera *camera = &frame->camera;
    return (Float4){kiln_float4_dot(world, kiln_float4(camera->right)), kiln_float4_dot(world, kiln_float4(camera->up)),
                    -kiln_float4_dot(world, kiln_float4(camera->forward)), 0};
}

// A texel's normal in the world.
static inline Float4 kiln_frame_normal(const ImpostorFrame *frame, size_t texel) {
    const Camera *camera = &frame->camera;
    const Float4 own = kiln_normal_load(frame->normals.rgba + texel * 4);
    return kiln_float4(camera->right) * own[0] + kiln_float4(camera->up) * own[1] -
           kiln_float4(camera->forward) * own[2];
}
