// The pictures of an impostor: where they are taken from, and the atlases that hold them.
#pragma once

#include "base/work.h"
#include "passes/settings.h"
#include "trace/render.h"

enum {
    KILN_IMPOSTOR_CUTOFF = 128,
    KILN_FAINTEST = 40, // the least opacity at which a blended surface counts towards the silhouette
    KILN_MOST_UPRIGHT_CARDS = 16,
    KILN_MOST_PLANES = KILN_MOST_UPRIGHT_CARDS / 2 + 1,
};

typedef struct Frame {
    Camera camera; // square, with the empty margin; a card's has its origin on the card
    Bitmap albedo;
    Bitmap normals; // along the camera's right and up, and towards it
    float *depths;  // cards only
} Frame;

// Cards come in pairs, back to back. The last pair lies flat, and the others cross in one upright axis.
typedef struct Frames {
    Frame *items;
    uint32_t count;
    uint32_t columns;
    uint32_t size;
    Vec3 axis; // a point on it
} Frames;

// The direction on the horizon at this share of a turn from +Z towards +X.
Vec3 kiln_horizon_direction(double turns);
// Sets up the cameras. Check the arena before use.
Frames kiln_frames_plan(Model model, const ImpostorSettings *settings, Arena *arena);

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
static inline Vec3 kiln_frame_point(const Frame *frame, double x, double y) {
    const Camera *camera = &frame->camera;
    const Vec3 across = kiln_scale(camera->right, (x / frame->albedo.width - 0.5) * camera->width);
    const Vec3 up = kiln_scale(camera->up, (0.5 - y / frame->albedo.height) * camera->height);
    return kiln_add(camera->origin, kiln_add(across, up));
}
