#include "passes/merge/standing.h"

#include "base/buckets.h"
#include "gltf/references.h"
#include "passes/chains.h"
#include "query/node_roles.h"
#include "runtime/socket_tree.h"

// What holds for each node.
typedef struct Facts {
    const Document *document;
    const BakeSettings *settings;
    const Skip *skips;
    const ChainLink *chains;
    const bool *moving;
    const bool *animated_meshes;
    const uint32_t *scenes; // of a root: its only scene, SEVERAL_SCENES or KILN_NONE
} Facts;

#define SEVERAL_SCENES (KILN_NONE - 1)

static bool *find_animated(const Document *document, Kind kind, Arena *arena) {
    bool *animated = KILN_ZEROED(arena, bool, kiln_object_count(document, kind));
    for (uint32_t a = 0; animated && a < document->animations.count; a++) {
        const Animation *animation = &document->animations.items[a];
        for (uint32_t c = 0; c < animation->channel_count; c++) {
            PointerTarget target;
            if (kiln_channel_pointer(&animation->channels[c], &target) && target.kind == kind) {
                animated[target.index] = true;
            }
        }
    }
    return animated;
}

bool *kiln_find_animated_meshes(const Document *document, Arena *arena) {
    return find_animated(document, KIND_MESH, arena);
}

// A game may pose a joint that no clip moves.
static bool *find_moving(const Document *document, Arena *arena) {
    bool *moving = find_animated(document, KIND_NODE, arena);
    for (uint32_t s = 0; moving && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            moving[joints.items[j]] = true;
        }
    }
    return moving;
}

static uint32_t *find_scenes(const Document *document, Arena *arena) {
    uint32_t *scenes = kiln_unset_indices(arena, document->nodes.count);
    for (uint32_t s = 0; scenes && s < document->scenes.count; s++) {
        const Indices roots = document->scenes.items[s].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            scenes[roots.items[i]] = scenes[roots.items[i]] == KILN_NONE ? s : SEVERAL_SCENES;
        }
    }
    return scenes;
}

// The pass that makes levels finds nodes by name too.
static bool is_named(const BakeSettings *settings, const char *name) {
    return name && (kiln_globs_match(settings->packing.keep, name) || kiln_globs_match(settings->lod.skip, name));
}

static Hold hold_of_mesh(const Facts *facts, uint32_t index) {
    const Mesh *mesh = &facts->document->meshes.items[index];
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].target_count) {
            return HOLD_DEFORMED;
        }
    }
    return is_named(facts->settings, mesh->object.name) ? HOLD_KEPT
           : facts->animated_meshes[index]              ? HOLD_MOVING
           : json_object_size(mesh->object.rest)        ? HOLD_DATA
                                                        : HOLD_NONE;
}

static Hold hold_of(const Facts *facts, uint32_t index, bool is_shown) {
    const Node *node = &facts->document->nodes.items[index];
    const char *name = node->object.name;
    if (facts->skips[index] != SKIP_NONE) {
        return facts->skips[index] == SKIP_NAMED ? HOLD_SKIPPED : HOLD_COLLISION;
    }
    return facts->chains[index].head != KILN_NONE              ? HOLD_LEVELS
           : !is_shown                                         ? HOLD_UNSHOWN
           : kiln_is_collision_name(name)                      ? HOLD_COLLISION
           : is_named(facts->settings, name)                   ? HOLD_KEPT
           : facts->moving[index] || node->camera != KILN_NONE ? HOLD_MOVING
           : node->skin != KILN_NONE || node->weights.count    ? HOLD_DEFORMED
           : name && kiln_rt_has_socket_word(name)             ? HOLD_SOCKET
           : json_object_size(node->object.rest)               ? HOLD_DATA
           : node->mesh != KILN_NONE                           ? hold_of_mesh(facts, node->mesh)
                                                               : HOLD_NONE;
}

// A scene's only root stays its only one, and still moves the whole model.
static bool anchors_its_tree(const Facts *facts, uint32_t root) {
    const uint32_t scene = facts->scenes[root];
    return scene >= SEVERAL_SCENES || facts->document->scenes.items[scene].nodes.count == 1;
}

static Standing stand(const Facts *facts, uint32_t node, const Standing *parent, bool is_shown) {
    const Matrix local = kiln_local_matrix(&facts->document->nodes.items[node].transform);
    const Standing own = {hold_of(facts, node, is_shown),
                          parent ? parent->anchor : facts->document->nodes.count + facts->scenes[node],
                          parent ? kiln_matrix_multiply(&parent->matrix, &local) : local, parent ? parent->metres : 1};
    if (own.hold != HOLD_NONE || (!parent && anchors_its_tree(facts, node))) {
        return (Standing){own.hold, node, KILN_IDENTITY, own.metres * kiln_matrix_largest_scale(&own.matrix)};
    }
    return own;
}

Standing *kiln_find_standings(const Document *document, const BakeSettings *settings, Arena *arena) {
    const Hierarchy hierarchy = kiln_hierarchy_build(document, arena);
    const Facts facts = {document,
                         settings,
                         kiln_find_skipped(document, &hierarchy, settings->skip, arena),
                         kiln_find_chains(document, &hierarchy, arena),
                         find_moving(document, arena),
                         kiln_find_animated_meshes(document, arena),
                         find_scenes(document, arena)};
    Standing *standings = KILN_ALLOC(arena, Standing, hierarchy.count);
    bool *shown = KILN_ALLOC(arena, bool, hierarchy.count);
    if (arena->failed || !facts.moving || !facts.scenes || !facts.animated_meshes) {
        return NULL;
    }
    for (uint32_t i = 0; i < hierarchy.count; i++) {
        const uint32_t node = hierarchy.order[i];
        const uint32_t parent = hierarchy.parents[node];
        shown[node] = parent == KILN_NONE ? facts.scenes[node] != KILN_NONE : shown[parent];
        standings[node] = stand(&facts, node, parent == KILN_NONE ? NULL : &standings[parent], shown[node]);
    }
    return standings;
}
