#include "bake/merge/eligibility.h"

#include "base/buckets.h"
#include "gltf/channels.h"
#include "gltf/json.h"
#include "query/node_roles.h"
#include "query/scene.h"

// What decides whether each node may merge.
typedef struct Facts {
    const Document *document;
    const BakeSettings *settings;
    SceneView scene;
    const bool *animated_nodes;
    const bool *animated_meshes;
    const uint32_t *scenes; // of a root: its only scene, SEVERAL_SCENES or KILN_NONE
} Facts;

#define SEVERAL_SCENES (KILN_NONE - 1)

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
    return name && kiln_globs_match(settings->options.lod_skip, name);
}

bool kiln_is_marked_unmerged(const Mesh *mesh) {
    return kiln_own_extra(mesh->object.rest, "unmerged") != NULL;
}

static UnmergedReason reason_of_mesh(const Facts *facts, uint32_t index) {
    const Mesh *mesh = &facts->document->meshes.items[index];
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].target_count) {
            return UNMERGED_DEFORMED;
        }
    }
    return is_named(facts->settings, mesh->object.name) ? UNMERGED_KEPT
           : facts->animated_meshes[index]              ? UNMERGED_MOVING
           : kiln_is_marked_unmerged(mesh)              ? UNMERGED_MARKED
           : json_object_size(mesh->object.rest)        ? UNMERGED_DATA
                                                        : UNMERGED_NONE;
}

static UnmergedReason reason_of(const Facts *facts, uint32_t index, bool is_shown) {
    const Node *node = &facts->document->nodes.items[index];
    const Roles roles = facts->scene.roles[index];
    if (kiln_must_keep_mesh(roles)) {
        return roles & ROLE_SKIPPED      ? UNMERGED_SKIPPED
               : roles & ROLE_REFERENCED ? UNMERGED_REFERENCED
                                         : UNMERGED_HINTED;
    }
    // A game may pose a joint that no clip moves.
    const bool may_move = facts->animated_nodes[index] || facts->scene.is_joint[index] || (roles & ROLE_CAMERA);
    return facts->scene.chains[index].head != KILN_NONE                          ? UNMERGED_LEVELS
           : !is_shown                                                           ? UNMERGED_UNSHOWN
           : (roles & ROLE_KEPT) || is_named(facts->settings, node->object.name) ? UNMERGED_KEPT
           : may_move                                                            ? UNMERGED_MOVING
           : node->skin != KILN_NONE || node->weights.count                      ? UNMERGED_DEFORMED
           : json_object_size(node->object.rest)                                 ? UNMERGED_DATA
           : node->mesh != KILN_NONE                                             ? reason_of_mesh(facts, node->mesh)
                                                                                 : UNMERGED_NONE;
}

// A scene's only root stays its only one, and still moves the whole model.
static bool anchors_its_tree(const Facts *facts, uint32_t root) {
    const uint32_t scene = facts->scenes[root];
    return scene >= SEVERAL_SCENES || facts->document->scenes.items[scene].nodes.count == 1;
}

static MergeEligibility anchored_at(uint32_t node, const MergeEligibility *eligibility) {
    return (MergeEligibility){eligibility->reason, node, KILN_IDENTITY,
                              eligibility->metres * kiln_matrix_largest_scale(&eligibility->matrix)};
}

// A game may move or hide what hangs from a socket, so that merges under it. A socket's own mesh is scenery that
// happens to have such a name, like a wire. Exporters hand it down to a child, as wire1_Plastic_0 below wire1, and may
// put nameless nodes between the two. This finds the sockets, and the nameless nodes that lead to nothing else.
static bool *find_scenery(const Facts *facts, const Hierarchy *hierarchy, Arena *arena) {
    bool *scenery = KILN_ALLOC(arena, bool, hierarchy->count);
    for (uint32_t place = hierarchy->count; !arena->failed && place-- > 0;) {
        const uint32_t i = hierarchy->order[place];
        const Node *node = &facts->document->nodes.items[i];
        bool only_leads = !node->object.name && node->mesh == KILN_NONE;
        for (uint32_t c = 0; only_leads && c < node->children.count; c++) {
            only_leads = scenery[node->children.items[c]];
        }
        scenery[i] = only_leads || (facts->scene.roles[i] & ROLE_SOCKET);
    }
    return scenery;
}

static MergeEligibility eligibility_of(const Facts *facts, uint32_t node, const MergeEligibility *parent,
                                       bool is_shown) {
    const Matrix local = kiln_local_matrix(&facts->document->nodes.items[node].transform);
    const MergeEligibility own = {
        reason_of(facts, node, is_shown), parent ? parent->anchor : facts->document->nodes.count + facts->scenes[node],
        parent ? kiln_matrix_multiply(&parent->matrix, &local) : local, parent ? parent->metres : 1};
    return own.reason != UNMERGED_NONE || (!parent && anchors_its_tree(facts, node)) ? anchored_at(node, &own) : own;
}

MergeEligibility *kiln_find_merge_eligibilities(const Document *document, const BakeSettings *settings, Arena *arena) {

    const Facts facts = {document,
                         settings,
                         kiln_scene_view(document,
                                         (SceneRequest){.parts = SCENE_ROLES | SCENE_CHAINS | SCENE_JOINTS,
                                                        .skip = settings->options.skip,
                                                        .keep = settings->options.keep},
                                         arena),
                         kiln_find_animated(document, KIND_NODE, false, arena),
                         kiln_find_animated(document, KIND_MESH, false, arena),
                         find_scenes(document, arena)};
    const Hierarchy hierarchy = facts.scene.hierarchy;
    MergeEligibility *eligibilities = KILN_ALLOC(arena, MergeEligibility, hierarchy.count);
    bool *shown = KILN_ALLOC(arena, bool, hierarchy.count);
    const bool *scenery = find_scenery(&facts, &hierarchy, arena);
    if (arena->failed || !facts.scenes) {
        return NULL;
    }
    for (uint32_t i = 0; i < hierarchy.count; i++) {
        const uint32_t node = hierarchy.order[i];
        const uint32_t parent = hierarchy.parents[node];
        if (parent == KILN_NONE) {
            shown[node] = facts.scenes[node] != KILN_NONE;
            eligibilities[node] = eligibility_of(&facts, node, NULL, shown[node]);
        } else {
            const bool hangs = (facts.scene.roles[parent] & ROLE_SOCKET) && !scenery[node];
            const MergeEligibility base = hangs ? anchored_at(parent, &eligibilities[parent]) : eligibilities[parent];
            shown[node] = shown[parent];
            eligibilities[node] = eligibility_of(&facts, node, &base, shown[node]);
        }
    }
    return eligibilities;
}
