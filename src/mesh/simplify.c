// Prepares a mesh for meshoptimizer's edge collapses, which follow Garland and Heckbert, "Surface Simplification Using
// Quadric Error Metrics" (1997).
#include "mesh/simplify.h"

#include "base/buckets.h"
#include "base/union_find.h"
#include "base/vector.h"
#include "mesh/order.h"

#include <assert.h>
#include <string.h>

double kiln_triangles_area(const float *positions, Triangles triangles) {
    double area = 0;
    for (const uint32_t *corner = triangles.indices; corner < triangles.indices + (size_t)triangles.count * 3;
         corner += 3) {
        area += kiln_length(kiln_triangle_normal(positions, corner));
    }
    return area / 2;
}

static float *gather(const float *values, size_t width, const Numbering *used, Arena *arena) {
    float *gathered = KILN_ALLOC(arena, float, used->count *width);
    for (size_t v = 0; gathered && v < used->count; v++) {
        for (size_t c = 0; c < width; c++) {
            gathered[v * width + c] = values[used->old_of_new[v] * width + c];
        }
    }
    return gathered;
}

static uint8_t *protect_island_borders(const SimplifyMesh *mesh, const Numbering *used, Arena *arena) {
    const uint32_t several = KILN_NONE - 1;
    uint32_t *island_at = kiln_unset_indices(arena, mesh->vertex_count);
    uint8_t *flags = KILN_ALLOC(arena, uint8_t, used->count);
    if (!island_at || !flags) {
        return NULL;
    }
    for (uint32_t v = 0; v < used->count; v++) {
        const uint32_t island = mesh->island_of[used->old_of_new[v]];
        uint32_t *known = &island_at[mesh->point_of[used->old_of_new[v]]];
        *known = *known == KILN_NONE || *known == island ? island : several;
    }
    for (uint32_t v = 0; v < used->count; v++) {
        flags[v] = island_at[mesh->point_of[used->old_of_new[v]]] == several ? KILN_VERTEX_PROTECTED : 0;
    }
    return flags;
}

static double longest_side(const float *positions, size_t count) {
    Box bounds = KILN_EMPTY_BOX;
    for (size_t v = 0; v < count; v++) {
        kiln_box_include(&bounds, kiln_vec3_load(positions + v * 3));
    }
    return kiln_box_longest_side(&bounds);
}

// meshoptimizer measures in fractions of the mesh's size, and multiplies an attribute's error by the root of the area
// that a vertex stands for. Dividing by that area's typical value at the target makes the weights plain distances.
static void scale_weights(const SimplifyRequest *request, uint32_t count, double area, float *weights) {
    const double area_of_vertex = 6 * area / (double)KILN_MAX(request->triangle_count, 1);
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = area_of_vertex > 0 ? (float)(request->attribute_weights[i] / sqrt(area_of_vertex)) : 0;
    }
}

Triangles kiln_simplify(const SimplifyMesh *mesh, Triangles from, const SimplifyRequest *request, Arena *arena,
                        double *error) {
    assert(mesh->attribute_count <= KILN_MAX_SIMPLIFY_ATTRIBUTES);
    // Vertices that are no longer used would make the ones at their positions look like seams.
    Arena scratch = {0};
    const size_t index_count = (size_t)from.count * 3;
    Numbering used = kiln_numbering_start(mesh->vertex_count, &scratch);
    uint32_t *indices = KILN_COPY(&scratch, uint32_t, from.indices, index_count);
    Triangles result = {.indices = KILN_ALLOC(arena, uint32_t, index_count)};
    float weights[KILN_MAX_SIMPLIFY_ATTRIBUTES];
    SimplifyInput input = {.attribute_weights = weights, .attribute_count = mesh->attribute_count};
    if (!scratch.failed) {
        kiln_numbering_apply(&used, indices, index_count);
        input.vertex_count = used.count;
        input.positions = gather(mesh->positions, 3, &used, &scratch);
        input.attributes = gather(mesh->attributes, mesh->attribute_count, &used, &scratch);
        input.vertex_flags = protect_island_borders(mesh, &used, &scratch);
    }
    *error = 0;
    if (!scratch.failed && result.indices) {
        const double size = longest_side(input.positions, used.count);
        scale_weights(request, mesh->attribute_count,
                      kiln_triangles_area(input.positions, (Triangles){indices, from.count}), weights);
        const SimplifyGoal goal = {request->triangle_count * 3,
                                   size > 0 ? (float)KILN_MIN(request->error / size, 1) : 0, request->is_aggressive,
                                   request->is_aggressive};
        float relative_error = 0;
        result.count =
            (uint32_t)(kiln_meshopt_simplify(&input, indices, index_count, goal, result.indices, &relative_error) / 3);
        assert(result.count <= from.count);
        *error = KILN_MIN(relative_error * size, request->error);
        for (size_t i = 0; i < (size_t)result.count * 3; i++) {
            result.indices[i] = used.old_of_new[result.indices[i]];
        }
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return result;
}

bool kiln_has_only_parts_of(const SimplifyMesh *mesh, Triangles whole, Triangles earlier, Triangles later,
                            Arena *arena) {
    uint32_t *parts = kiln_sets_create(arena, mesh->vertex_count);
    bool *is_present = KILN_ZEROED(arena, bool, mesh->vertex_count);
    bool has_only = parts && is_present;
    for (size_t i = 0; has_only && i < (size_t)whole.count * 3; i += 3) {
        const uint32_t first =
            kiln_sets_join(parts, mesh->point_of[whole.indices[i]], mesh->point_of[whole.indices[i + 1]]);
        kiln_sets_join(parts, first, mesh->point_of[whole.indices[i + 2]]);
    }
    for (size_t t = 0; has_only && t < earlier.count; t++) {
        is_present[kiln_sets_find(parts, mesh->point_of[earlier.indices[t * 3]])] = true;
    }
    for (size_t t = 0; has_only && t < later.count; t++) {
        has_only = is_present[kiln_sets_find(parts, mesh->point_of[later.indices[t * 3]])];
    }
    return has_only;
}
