#include "simplify/result.h"

#include <assert.h>
#include <string.h>

typedef struct Taking {
    const CollapseMesh *mesh;
    const Result *result;
    const Simplified *simplified;
} Taking;

static void count_faces(void *context, size_t chunk) {
    const Taking *taking = context;
    const CollapseMesh *mesh = taking->mesh;
    uint32_t count = 0;
    for (uint32_t f = mesh->first_faces[chunk]; f < mesh->first_faces[chunk + 1]; f++) {
        count += mesh->faces[f].points[0] != KILN_NONE;
    }
    taking->result->first_faces[chunk + 1] = count;
}

static void copy_faces(void *context, size_t chunk) {
    const Taking *taking = context;
    const Result *result = taking->result;
    // A face that is gone is copied too, and overwritten, as a branch could not be predicted.
    for (uint32_t f = taking->mesh->first_faces[chunk], t = result->first_faces[chunk];
         t < result->first_faces[chunk + 1]; f++) {
        const Face *face = &taking->mesh->faces[f];
        memcpy(result->tree.triangles.indices + (size_t)t * 3, face->points, sizeof face->points);
        memcpy(result->wedges + (size_t)t * 3, face->wedges, sizeof face->wedges);
        result->faces[t] = f;
        t += face->points[0] != KILN_NONE;
    }
}

Result kiln_result_take(const CollapseMesh *mesh, Arena *arena) {
    const size_t count = mesh->triangle_count;
    Result result = {.tree.triangles = {KILN_ALLOC(arena, uint32_t, count * 3), mesh->triangle_count},
                     .wedges = KILN_ALLOC(arena, uint32_t, count * 3),
                     KILN_ALLOC(arena, uint32_t, count),
                     KILN_ZEROED(arena, uint32_t, (size_t)chunk_count(mesh) + 1)};
    if (arena->failed) {
        return result;
    }
    Taking taking = {mesh, .result = &result};
    kiln_pool_for(mesh->pool, chunk_count(mesh), count_faces, &taking);
    for (uint32_t chunk = 0; chunk < chunk_count(mesh); chunk++) {
        result.first_faces[chunk + 1] += result.first_faces[chunk];
    }
    assert(result.first_faces[chunk_count(mesh)] == count);
    kiln_pool_for(mesh->pool, chunk_count(mesh), copy_faces, &taking);
    result.tree = kiln_tree_build(mesh->pool, mesh->positions, result.tree.triangles, arena);
    return result;
}

static void name_vertices(void *context, size_t chunk) {
    const Taking *taking = context;
    const CollapseMesh *mesh = taking->mesh;
    const Result *result = taking->result;
    for (size_t i = (size_t)result->first_faces[chunk] * 3; i < (size_t)result->first_faces[chunk + 1] * 3; i++) {
        const uint32_t wedge = result->wedges[i];
        const uint32_t *own = mesh->first_wedges + result->tree.triangles.indices[i];
        taking->simplified->triangles.indices[i] = mesh->wedges[wedge].vertex;
        // A wedge that has moved is not among those that its point began with.
        taking->simplified->anchors[i] = mesh->wedges[wedge - own[0] < own[1] - own[0] ? wedge : own[0]].vertex;
    }
}

void kiln_result_name_vertices(const CollapseMesh *mesh, const Result *result, const Simplified *simplified) {
    kiln_pool_for(mesh->pool, chunk_count(mesh), name_vertices, &(Taking){mesh, result, simplified});
}
