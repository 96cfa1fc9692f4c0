#include "gltf/hierarchy.h"

#include "base/buckets.h"
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <assert.h>
#include <string.h>

Hierarchy kiln_hierarchy_build(const Document *document, Arena *arena) {
    const uint32_t count = document->nodes.count;
    uint32_t *parents = kiln_unset_indices(arena, count);
    uint32_t *order = KILN_ALLOC(arena, uint32_t, count);
    if (!parents || !order) {
        return (Hierarchy){0};
    }
    for (uint32_t node = 0; node < count; node++) {
        const Indices children = document->nodes.items[node].children;
        for (uint32_t i = 0; i < children.count; i++) {
            parents[children.items[i]] = node;
        }
    }
    uint32_t queued = 0;
    for (uint32_t node = 0; node < count; node++) {
        if (parents[node] == KILN_NONE) {
            order[queued++] = node;
        }
    }
    for (uint32_t next = 0; next < queued; next++) {
        const Indices children = document->nodes.items[order[next]].children;
        for (uint32_t i = 0; i < children.count; i++) {
            order[queued++] = children.items[i];
        }
    }
    assert(queued == count); // loading refuses cycles
    return (Hierarchy){count, parents, order};
}

Matrix kiln_local_matrix(const Transform *transform) {
    static const double ZERO[3] = {0, 0, 0};
    static const double NO_ROTATION[4] = {0, 0, 0, 1};
    static const double ONE[3] = {1, 1, 1};
    Matrix matrix;
    if (transform->matrix) {
        memcpy(matrix.m, transform->matrix, sizeof matrix.m);
        return matrix;
    }
    return kiln_matrix_compose(transform->translation ? transform->translation : ZERO,
                               transform->rotation ? transform->rotation : NO_ROTATION,
                               transform->scale ? transform->scale : ONE);
}

Matrix *kiln_world_matrices(const Document *document, const Hierarchy *hierarchy, Arena *arena) {
    Matrix *world = KILN_ALLOC(arena, Matrix, hierarchy->count);
    for (uint32_t i = 0; world && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const Matrix local = kiln_local_matrix(&document->nodes.items[node].transform);
        world[node] = parent == KILN_NONE ? local : kiln_matrix_multiply(&world[parent], &local);
    }
    return world;
}

bool *kiln_nodes_matching(const Document *document, const Hierarchy *hierarchy, kiln_strings patterns, Arena *arena) {
    bool *matches = KILN_ZEROED(arena, bool, hierarchy->count);
    for (uint32_t i = 0; matches && patterns.count && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const char *name = document->nodes.items[node].object.name;
        matches[node] = (parent != KILN_NONE && matches[parent]) || (name && kiln_globs_match(patterns, name));
    }
    return matches;
}

Instances kiln_node_instances(const Document *document, const Node *node, Arena *arena) {
    static const char *const NAMES[] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const Matrix IDENTITY = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    const json_t *attributes = json_object_get(kiln_extension(node->object.rest, KILN_INSTANCING), "attributes");
    const float *streams[3] = {0};
    uint32_t count = 0;
    for (size_t part = 0; part < 3; part++) {
        const uint32_t index = kiln_json_index_or(attributes, NAMES[part], KILN_NONE);
        if (index != KILN_NONE) {
            streams[part] = kiln_accessor_floats(&document->accessors.items[index], arena);
            count = document->accessors.items[index].count;
        }
    }
    Matrix *matrices = count ? KILN_ALLOC(arena, Matrix, count) : NULL;
    for (size_t i = 0; matrices && i < count; i++) {
        double parts[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t part = 0; part < 3; part++) {
            const size_t width = part == 1 ? 4 : 3;
            for (size_t c = 0; streams[part] && c < width; c++) {
                parts[part][c] = isfinite(streams[part][i * width + c]) ? streams[part][i * width + c] : parts[part][c];
            }
        }
        matrices[i] = kiln_matrix_compose(parts[0], parts[1], parts[2]);
    }
    return matrices ? (Instances){matrices, count} : (Instances){&IDENTITY, 1};
}
