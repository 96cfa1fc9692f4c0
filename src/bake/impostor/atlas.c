// Draws the frames, and packs them into two images.
#include "bake/impostor/frames.h"
#include "image/cutout.h"
#include "image/dilate.h"
#include "image/encode.h"
#include "image/grid.h"

typedef struct Drawing {
    const Work *work;
    Model model;
    const Frames *frames;
    bool with_depths;
    bool blends;
} Drawing;

// Until they are dilated, the normals have the albedo's alpha.
static bool finish_frame(const Drawing *drawing, const ImpostorFrame *frame, const float *normals) {
    const size_t texels = (size_t)frame->albedo.width * frame->albedo.height;
    size_t covered = 0;
    for (size_t i = 0; i < texels; i++) {
        const Float4 world = {normals[i * 3], normals[i * 3 + 1], normals[i * 3 + 2], 0};
        kiln_normal_store(kiln_frame_axes(frame, world), frame->normals.rgba + i * 4);
        const uint8_t alpha = frame->normals.rgba[i * 4 + 3] = frame->albedo.rgba[i * 4 + 3];
        covered += !drawing->blends ? alpha : alpha >= KILN_FAINTEST ? 255 : 0;
    }
    const bool ok = kiln_dilate(&frame->albedo) && kiln_dilate(&frame->normals);
    for (size_t i = 0; i < texels; i++) {
        frame->normals.rgba[i * 4 + 3] = 255;
    }
    if (!drawing->frames->is_blended) {
        // Window panes, and twigs that are thinner than half a texel, would all fail the alpha test.
        kiln_hold_coverage(&frame->albedo, KILN_IMPOSTOR_CUTOFF, (double)covered / 255 / (double)texels, false);
    }
    return ok;
}

static bool draw_frame(void *context, size_t index, Arena *results) {
    const Drawing *drawing = context;
    const uint32_t size = drawing->frames->size;
    const size_t texels = (size_t)size * size;
    ImpostorFrame *frame = &drawing->frames->items[index];
    frame->albedo = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->normals = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->depths = drawing->with_depths ? KILN_ALLOC(results, float, texels) : NULL;
    Arena scratch = {0};
    const Layers layers = {frame->albedo.rgba, KILN_ALLOC(&scratch, float, texels * 3), .depths = frame->depths};
    const bool ok =
        layers.normals && !results->failed &&
        kiln_render_layers(drawing->work->pool, drawing->model, &(Shot){frame->camera, size, size, 2}, &layers) &&
        finish_frame(drawing, frame, layers.normals);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_frames_render(const Work *work, Model model, bool with_depths, Frames *frames, Arena *arena) {
    Drawing drawing = {work, model, frames, with_depths, kiln_model_blends(model)};
    return kiln_work_run(work, &(Jobs){frames->count, draw_frame, .context = &drawing}, arena);
}

typedef struct Packing {
    const Frames *frames;
    Atlases *atlases;
} Packing;

static bool pack_layer(void *context, size_t index, Arena *results) {
    const Packing *packing = context;
    const Frames *frames = packing->frames;
    const bool is_albedo = index == 0;
    const FrameGrid grid = {frames->columns, kiln_frames_rows(frames)};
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
    return kiln_work_run(work, &(Jobs){2, pack_layer, .context = &packing}, arena);
}
