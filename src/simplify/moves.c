#include "simplify/moves.h"

#include "simplify/fit.h"
#include "simplify/measure.h"

enum {
    MAX_REPAIRS = 4
};

// Puts back the points near each fault.
static void revert_moves(const Result *result, const Faults *faults, Float4 *positions) {
    const Tree *unmoved = &result->tree;
    uint32_t triangle = 0;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        triangle = fault->triangle != KILN_NONE ? fault->triangle
                                                : kiln_tree_nearest(unmoved, fault->position, triangle, 0).triangle;
        for (size_t c = 0; c < 3; c++) {
            positions[unmoved->triangles.indices[(size_t)triangle * 3 + c]] = tree_corner(unmoved, triangle, c);
        }
    }
}

// Sets `*error` and returns true if the moved points are within the limit, or can be brought there.
static bool check_moves(const Moving *moving, Float4 *positions, float *error, Arena *scratch) {
    const Result *result = moving->result;
    for (uint32_t repair = 0; !scratch->failed && repair <= MAX_REPAIRS; repair++) {
        const Tree moved = kiln_tree_build(moving->mesh->pool, positions, result->tree.triangles, scratch);
        if (scratch->failed) {
            break;
        }
        const Measurement measured = kiln_measure(moving->mesh, moving->original, &moved, 0, moving->limit);
        scratch->failed |= measured.failed;
        revert_moves(result, &measured.faults, positions);
        kiln_heap_free(measured.faults.items);
        if (measured.faults.count == 0) {
            *error = measured.error;
            return !scratch->failed;
        }
    }
    return false;
}

static void store_fit(const CollapseMesh *mesh, const Fit *fit, Simplified *simplified, Arena *arena) {
    const SimplifyMesh *source = mesh->source;
    simplified->positions = KILN_COPY(arena, float, source->positions, (size_t)source->vertex_count * 3);
    simplified->attributes = KILN_ALLOC(arena, float, (size_t)source->vertex_count * source->attribute_count);
    for (uint32_t p = 0; !arena->failed && p < mesh->point_count; p++) {
        const Float4 move = fit->positions[p] - mesh->positions[p];
        for (size_t w = mesh->first_wedges[p]; w < mesh->first_wedges[p + 1]; w++) {
            const size_t vertex = mesh->wedges[w].vertex;
            for (size_t axis = 0; axis < 3; axis++) {
                simplified->positions[vertex * 3 + axis] += (float)(move[axis] / mesh->scale);
            }
            for (size_t k = 0; k < source->attribute_count; k++) {
                simplified->attributes[vertex * source->attribute_count + k] =
                    fit->values[w * mesh->attribute_groups + k / 4][k % 4];
            }
        }
    }
}

void kiln_move_vertices(const Moving *moving, Simplified *simplified, Arena *arena) {
    Arena scratch = {.failed = arena->failed};
    const CollapseMesh *mesh = moving->mesh;
    const Fit fit = kiln_fit(mesh, moving->original->triangles, moving->original_wedges, &scratch);
    float error = 0;
    if (!scratch.failed && check_moves(moving, fit.positions, &error, &scratch)) {
        store_fit(mesh, &fit, simplified, arena);
        simplified->error = error / mesh->scale;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}
