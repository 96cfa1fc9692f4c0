#include "bake/impostor/shape.h"

enum {
    MAX_CORNERS = 8
};

// Counter-clockwise from the front, in texels from the frame's top left corner.
typedef struct Outline {
    int32_t points[MAX_CORNERS][2];
    uint32_t count;
} Outline;

// Left, down and left, down, and so on round.
static const int32_t SIDES[MAX_CORNERS][2] = {{-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}};

// How far the texels that show reach towards each side, with a texel to spare. False without any.
static bool measure_reach(const Bitmap *albedo, uint8_t cutoff, int32_t reach[MAX_CORNERS]) {
    bool any = false;
    for (uint32_t i = 0; i < albedo->width * albedo->height; i++) {
        if (albedo->rgba[(size_t)i * 4 + 3] < cutoff) {
            continue;
        }
        for (int s = 0; s < MAX_CORNERS; s++) {
            const int32_t x = (int32_t)(i % albedo->width) + (SIDES[s][0] > 0 ? 2 : -1);
            const int32_t y = (int32_t)(i / albedo->width) + (SIDES[s][1] > 0 ? 2 : -1);
            const int32_t along = x * SIDES[s][0] + y * SIDES[s][1];
            reach[s] = any ? KILN_MAX(reach[s], along) : along;
        }
        any = true;
    }
    return any;
}

static void add_point(Outline *outline, int32_t x, int32_t y) {
    outline->points[outline->count][0] = x;
    outline->points[outline->count++][1] = y;
}

// The bounding rectangle, less each corner whose removal saves enough to be worth a triangle.
static Outline trimmed_outline(const Frames *frames, uint32_t index) {
    Outline outline = {0};
    int32_t reach[MAX_CORNERS] = {0};
    const bool any = measure_reach(&frames->items[index].albedo, kiln_frames_cutoff(frames), reach);
    const int32_t area = (reach[0] + reach[4]) * (reach[2] + reach[6]);
    for (int s = 1; any && s < MAX_CORNERS; s += 2) {
        const int32_t *before = SIDES[s - 1];
        const int32_t *after = SIDES[(s + 1) % MAX_CORNERS];
        const int32_t reach_after = reach[(s + 1) % MAX_CORNERS];
        const int32_t x = before[0] * reach[s - 1] + after[0] * reach_after;
        const int32_t y = before[1] * reach[s - 1] + after[1] * reach_after;
        const int32_t cut = reach[s - 1] + reach_after - reach[s];
        if (cut * cut < area / 25) {
            add_point(&outline, x, y);
        } else {
            add_point(&outline, x - after[0] * cut, y - after[1] * cut);
            add_point(&outline, x - before[0] * cut, y - before[1] * cut);
        }
    }
    return outline;
}

static void add_card(ImpostorShape *shape, const Frames *frames, uint32_t index, const Outline *outline) {
    const ImpostorFrame *frame = &frames->items[index];
    const uint32_t first = shape->vertex_count;
    const uint32_t left = index % frames->columns * frames->size;
    const uint32_t top = index / frames->columns * frames->size;
    for (uint32_t i = 0; i < outline->count; i++) {
        const size_t v = shape->vertex_count++;
        const double x = outline->points[i][0];
        const double y = outline->points[i][1];
        kiln_vec3_store(shape->positions + v * 3, kiln_frame_point(frame, x, y));
        kiln_vec3_store(shape->normals + v * 3, kiln_sub((Vec3){0}, frame->camera.forward));
        kiln_vec3_store(shape->tangents + v * 4, frame->camera.right);
        shape->tangents[v * 4 + 3] = 1;
        shape->uvs[v * 2] = (float)((left + x) / (frames->columns * frames->size));
        shape->uvs[v * 2 + 1] = (float)((top + y) / (kiln_frames_rows(frames) * frames->size));
    }
    for (uint32_t i = 2; i < outline->count; i++) {
        shape->indices.items[shape->indices.count++] = first;
        shape->indices.items[shape->indices.count++] = first + i - 1;
        shape->indices.items[shape->indices.count++] = first + i;
    }
}

static bool shows_anything(const Frames *frames) {
    bool any = false;
    for (uint32_t i = 0; !any && i < frames->count; i++) {
        any = trimmed_outline(frames, i).count > 0;
    }
    return any;
}

ImpostorShape kiln_impostor_shape(const Frames *frames, kiln_impostor kind, Arena *arena) {
    const size_t room = kind == KILN_IMPOSTOR_CARDS ? (size_t)frames->count * MAX_CORNERS : 4;
    ImpostorShape shape = {.positions = KILN_ALLOC(arena, float, room * 3),
                           .normals = KILN_ALLOC(arena, float, room * 3),
                           .tangents = KILN_ALLOC(arena, float, room * 4),
                           .uvs = KILN_ALLOC(arena, float, room * 2),
                           .indices = {.items = KILN_ALLOC(arena, uint32_t, room * 3)}};
    // Blended cards cover each other in the order of drawing, and the flat pair belongs under the rest.
    for (uint32_t i = frames->count; !arena->failed && kind == KILN_IMPOSTOR_CARDS && i-- > 0;) {
        const Outline outline = trimmed_outline(frames, i);
        add_card(&shape, frames, i, &outline);
    }
    if (!arena->failed && kind != KILN_IMPOSTOR_CARDS && shows_anything(frames)) {
        // Without its shader, the quad shows the view from +Z.
        const int32_t size = (int32_t)frames->size;
        add_card(&shape, frames, kind == KILN_IMPOSTOR_STRIP ? 0 : frames->count - 1,
                 &(Outline){{{0, size}, {size, size}, {size, 0}, {0, 0}}, 4});
    }
    return shape;
}
