#include "query/model.h"

#include <stdlib.h>

typedef struct Gatherer {
    const Gathering *gathering;
    Arena *arena;
    const Geometry **at_rest; // for each mesh, its primitives once they are read
    Skeleton *skeletons;      // for each skin, once it is posed
    KILN_ARRAY(Instance) instances;
    KILN_ARRAY(Provenance) sources;
} Gatherer;

static const Geometry *read_mesh(const Gatherer *gatherer, uint32_t index) {
    const Document *document = gatherer->gathering->document;
    const Mesh *mesh = &document->meshes.items[index];
    Geometry *parts = gatherer->at_rest[index] ? NULL : KILN_ALLOC(gatherer->arena, Geometry, mesh->primitive_count);
    for (uint32_t p = 0; parts && p < mesh->primitive_count; p++) {
        parts[p] = kiln_geometry_read(document, &mesh->primitives[p], gatherer->gathering->materials, gatherer->arena);
        gatherer->at_rest[index] = parts;
    }
    return gatherer->at_rest[index];
}

// None when all are zero.
static Numbers weights_of(const Gathering *gathering, uint32_t index) {
    const Node *node = &gathering->document->nodes.items[index];
    const Numbers own = node->weights.count ? node->weights : gathering->document->meshes.items[node->mesh].weights;
    const Numbers weights = gathering->weights && gathering->weights[index].count ? gathering->weights[index] : own;
    for (uint32_t i = 0; i < weights.count; i++) {
        if (weights.items[i] != 0) {
            return weights;
        }
    }
    return (Numbers){0};
}

// NULL for a node without a skin.
static const Skeleton *skeleton_of(const Gatherer *gatherer, const Node *node) {
    const Gathering *gathering = gatherer->gathering;
    Skeleton *skeleton = node->skin == KILN_NONE ? NULL : &gatherer->skeletons[node->skin];
    if (skeleton && !skeleton->matrices) {
        *skeleton = kiln_skeleton_pose(gathering->document, &gathering->document->skins.items[node->skin],
                                       gathering->world, gatherer->arena);
    }
    return skeleton && skeleton->joint_count ? skeleton : NULL;
}

static void place(Gatherer *gatherer, const Geometry *geometry, Provenance source, const Matrix *frame,
                  Instances instances) {
    gatherer->arena->failed |=
        !KILN_RESERVE(gatherer->instances, instances.count) || !KILN_RESERVE(gatherer->sources, instances.count);
    for (source.instance = 0; !gatherer->arena->failed && source.instance < instances.count; source.instance++) {
        const Matrix transform = kiln_matrix_multiply(frame, &instances.matrices[source.instance]);
        if (isfinite(kiln_matrix_determinant(&transform) + kiln_length(kiln_matrix_column(&transform, 3)))) {
            KILN_APPEND(gatherer->instances, (Instance){geometry, transform});
            KILN_APPEND(gatherer->sources, source);
        }
    }
}

static void gather_node(Gatherer *gatherer, uint32_t index) {
    const Document *document = gatherer->gathering->document;
    const Node *node = &document->nodes.items[index];
    const Mesh *mesh = &document->meshes.items[node->mesh];
    Arena *arena = gatherer->arena;
    const Geometry *parts = read_mesh(gatherer, node->mesh);
    const Numbers weights = weights_of(gatherer->gathering, index);
    const Skeleton *skeleton = skeleton_of(gatherer, node);
    const Instances instances = kiln_node_instances(document, node, arena);
    for (uint32_t p = 0; parts && !arena->failed && p < mesh->primitive_count; p++) {
        const Primitive *primitive = &mesh->primitives[p];
        const bool is_skinned = skeleton && kiln_attribute(primitive->attributes, "JOINTS_0") != KILN_NONE;
        if (parts[p].triangle_count == 0) {
            continue;
        }
        Geometry *deformed = weights.count || is_skinned ? KILN_COPY(arena, Geometry, &parts[p], 1) : NULL;
        if (deformed && weights.count) {
            kiln_geometry_morph(document, primitive, weights, deformed, arena);
        }
        if (deformed && is_skinned) {
            kiln_geometry_skin(document, primitive, skeleton, deformed, arena);
        }
        place(gatherer, deformed ? deformed : &parts[p], (Provenance){index, p, 0},
              is_skinned ? &skeleton->frame : &gatherer->gathering->world[index], instances);
    }
}

Gathered kiln_model_gather(const Gathering *gathering, Arena *arena) {
    const Document *document = gathering->document;
    Gatherer gatherer = {gathering, arena, KILN_ZEROED(arena, const Geometry *, document->meshes.count),
                         .skeletons = KILN_ZEROED(arena, Skeleton, document->skins.count)};
    const Indices *among = gathering->among;
    for (uint32_t i = 0; !arena->failed && i < (among ? among->count : document->nodes.count); i++) {
        const uint32_t node = among ? among->items[i] : i;
        if (gathering->shown[node] && document->nodes.items[node].mesh != KILN_NONE) {
            gather_node(&gatherer, node);
        }
    }
    const uint32_t count = gatherer.instances.count;
    const Gathered gathered = {{KILN_COPY(arena, Instance, gatherer.instances.items, count), count},
                               KILN_COPY(arena, Provenance, gatherer.sources.items, count)};
    kiln_heap_free(gatherer.instances.items);
    kiln_heap_free(gatherer.sources.items);
    return arena->failed ? (Gathered){0} : gathered;
}
