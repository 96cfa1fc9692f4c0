#include "bake/lightmap/split.h"

#include "base/buckets.h"
#include "mesh/weld.h"

Split kiln_split_vertices(const uint32_t *indices, const uint32_t *keys, uint32_t index_count, Arena *arena) {
    Arena scratch = {0};
    const VertexStream pairs[] = {{indices, sizeof *indices, sizeof *indices}, {keys, sizeof *keys, sizeof *keys}};
    uint32_t *numbers = KILN_ALLOC(arena, uint32_t, index_count);
    const uint32_t count =
        numbers && index_count ? kiln_meshopt_number_equal(pairs, 2, index_count, numbers, &scratch) : 0;
    uint32_t *sources = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *vertex_keys = KILN_ALLOC(arena, uint32_t, count);
    arena->failed |= scratch.failed;
    for (uint32_t i = 0; numbers && !arena->failed && i < index_count; i++) {
        sources[numbers[i]] = indices[i];
        vertex_keys[numbers[i]] = keys[i];
    }
    kiln_arena_free(&scratch);
    return (Split){{numbers, index_count}, {sources, count}, vertex_keys};
}

static void anchor_left_out(const ChartSource *source, const Charts *charts, uint32_t *points, Arena *scratch) {
    Weld weld = kiln_weld_start(source->vertex_count, scratch);
    uint32_t *point_at = kiln_unset_indices(scratch, source->vertex_count);
    if (!scratch->failed) {
        kiln_weld_refine(&weld, &(VertexStream){source->positions, 3 * sizeof(float), 3 * sizeof(float)}, 1, scratch);
    }
    const size_t count = scratch->failed ? 0 : (size_t)source->triangle_count * 3;
    const uint32_t *place_of = count ? kiln_weld_finish(&weld) : NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t *known = &point_at[place_of[source->indices[i]]];
        *known = KILN_MIN(*known, points[i]);
    }
    for (size_t i = 0; i < count; i += 3) {
        uint32_t anchor = KILN_NONE;
        for (size_t c = 0; points[i] == KILN_NONE && anchor == KILN_NONE && c < 3; c++) {
            anchor = point_at[place_of[source->indices[i + c]]];
        }
        if (points[i] == KILN_NONE) {
            points[i] = points[i + 1] = points[i + 2] = anchor == KILN_NONE && charts->count ? 0 : anchor;
        }
    }
}

const uint32_t *kiln_points_of_corners(const ChartSource *source, const Charts *charts, Arena *arena) {
    if (charts->count && charts->first_triangle[charts->count] == source->triangle_count) {
        return charts->corner_points;
    }
    Arena scratch = {0};
    uint32_t *points = KILN_COPY(arena, uint32_t, charts->corner_points, (size_t)source->triangle_count * 3);
    if (points) {
        anchor_left_out(source, charts, points, &scratch);
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return points;
}

float *kiln_split_uvs(const Split *split, const float *uvs_of_points, Arena *arena) {
    float *uvs = KILN_ZEROED(arena, float, (size_t)split->sources.count * 2);
    for (size_t v = 0; uvs && v < split->sources.count; v++) {
        if (split->keys[v] != KILN_NONE) {
            uvs[v * 2] = uvs_of_points[(size_t)split->keys[v] * 2];
            uvs[v * 2 + 1] = uvs_of_points[(size_t)split->keys[v] * 2 + 1];
        }
    }
    return uvs;
}
