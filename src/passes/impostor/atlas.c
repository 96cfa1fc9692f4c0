// Draws the frames, and packs them into two images.
#include "image/cutout.h"
#include "image/dilate.h"
#include "image/encode.h"
#include "image/grid.h"
#include "passes/impostor/frames.h"

typedef struct Drawing {
    const Work *work;
    Model model;
    const Frames *frames;
    bool with_depths;
    bool blends;
} Drawing;

static uint8_t normal_byte(double component) {
    return (uint8_t)(component * 127.5 + 128);
}

// None points away from the camera, as engines that rebuild the third component assume.
static void store_normal(const Camera *camera, Vec3 world, uint8_t *texel) {
    const Vec3 own = kiln_normalize((Vec3){kiln_dot(world, camera->right), kiln_dot(world, camera->up),
                                           KILN_MAX(-kiln_dot(world, camera->forward), 0.01)});
    texel[0] = normal_byte(own.x);
    texel[1] = normal_byte(own.y);
    texel[2] = normal_byte(own.z);
}

// Until they are dilated, the normals have the albedo's alpha.
static bool finish_frame(const Frame *frame, const float *normals, bool blends) {
    const size_t texels = (size_t)frame->albedo.width * frame->albedo.height;
    size_t covered = 0;
    for (size_t i = 0; i < texels; i++) {
        store_normal(&frame->camera, kiln_vec3_load(normals + i * 3), frame->normals.rgba + i * 4);
        const uint8_t alpha = frame->normals.rgba[i * 4 + 3] = frame->albedo.rgba[i * 4 + 3];
        covered += !blends ? alpha : alpha >= KILN_FAINTEST ? 255 : 0;
    }
    const bool ok = kiln_dilate(&frame->albedo) && kiln_dilate(&frame->normals);
    for (size_t i = 0; i < texels; i++) {
        frame->normals.rgba[i * 4 + 3] = 255;
    }
    // Faint leaves, and twigs that are thinner than half a texel, would all fail the alpha test.
    kiln_hold_coverage(&frame->albedo, KILN_IMPOSTOR_CUTOFF, (double)covered / 255 / (double)texels, false);
    return ok;
}

static bool draw_frame(void *context, size_t index, Arena *results) {
    const Drawing *drawing = context;
    const uint32_t size = drawing->frames->size;
    const size_t texels = (size_t)size * size;
    Frame *frame = &drawing->frames->items[index];
    frame->albedo = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->normals = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->depths = drawing->with_depths ? KILN_ALLOC(results, float, texels) : NULL;
    Arena scratch = {0};
    const Layers layers = {frame->albedo.rgba, KILN_ALLOC(&scratch, float, texels * 3), frame->depths};
    const bool ok =
        layers.normals && !results->failed &&
        kiln_render_layers(drawing->work->pool, drawing->model, &(Shot){frame->camera, size, size, 2}, &layers) &&
        finish_frame(frame, layers.normals, drawing->blends);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_frames_render(const Work *work, Model model, bool with_depths, Frames *frames, Arena *arena) {
    Drawing drawing = {work, model, frames, with_depths, false};
    for (uint32_t i = 0; i < model.count; i++) {
        drawing.blends |= model.placements[i].geometry->paint->alpha_mode == ALPHA_BLEND;
    }
    return kiln_work_run(work, &(Jobs){"impostor", frames->count, draw_frame, .context = &drawing}, arena);
}

typedef struct Packing {
    const Frames *frames;
    Atlases *atlases;
} Packing;

static bool pack_layer(void *context, size_t index, Arena *results) {
    const Packing *packing = context;
    const Frames *frames = packing->frames;
    const bool is_albedo = index == 0;
    const Grid grid = {frames->columns, kiln_frames_rows(frames)};
    Arena scratch = {0};
    Bitmap atlas = {grid.columns * frames->size, grid.rows * frames->size, NULL};
    atlas.rgba = kiln_arena_zeroed(&scratch, (size_t)atlas.width * atlas.height, 4);
    for (uint32_t i = 0; atlas.rgba && i < frames->count; i++) {
        kiln_grid_put(&atlas, grid, i, is_albedo ? &frames->items[i].albedo : &frames->items[i].normals);
    }
    const bool ok =
        atlas.rgba && kiln_image_encode(&atlas, (ImageEncoding){IMAGE_FORMAT_PNG, .has_alpha = is_albedo}, results,
                                        is_albedo ? &packing->atlases->albedo : &packing->atlases->normals);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_frames_pack(const Work *work, const Frames *frames, Arena *arena, Atlases *atlases) {
    Packing packing = {frames, atlases};
    return kiln_work_run(work, &(Jobs){"impostor", 2, pack_layer, .context = &packing}, arena);
}
