// One chain for each scene: one node holds level 0, and each lower level is a copy of it and all below it.
#include "bake/lod/plan.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "query/levels/chain.h"

static bool scenes_share_nodes(LodPlan *plan) {
    const Document *document = plan->document;
    bool *is_listed = KILN_ZEROED(&plan->scratch, bool, plan->hierarchy.count);
    for (uint32_t s = 0; is_listed && s < document->scenes.count; s++) {
        const Indices roots = document->scenes.items[s].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            if (is_listed[roots.items[i]] || plan->hierarchy.parents[roots.items[i]] != KILN_NONE) {
                return true;
            }
            is_listed[roots.items[i]] = true;
        }
    }
    return false;
}

const char *kiln_scene_layout_obstacle(LodPlan *plan, bool has_chains) {
    const Document *document = plan->document;
    for (uint32_t node = 0; node < plan->hierarchy.count; node++) {
        if (document->nodes.items[node].skin != KILN_NONE) {
            return "it has a skin";
        }
    }
    const char *obstacle = scenes_share_nodes(plan) ? "its scenes share nodes"
                           : has_chains             ? "some of its nodes have levels already"
                           : document->scenes.count ? NULL
                                                    : "it has no scene";
    if (!obstacle) {
        plan->wrapping = kiln_wrapping_plan(plan->document, &plan->hierarchy, plan->roles, &plan->scratch);
        plan->wrapping.keeps_asset_root = true;
    }
    for (uint32_t s = 0; !obstacle && !plan->scratch.failed && s < document->scenes.count; s++) {
        obstacle = kiln_wrap_obstacle(&plan->wrapping, s);
    }
    return obstacle;
}

static Indices copies_of(const Document *document, Indices originals, const Followers *copies, uint32_t lod_level) {
    Indices result = {KILN_ALLOC(kiln_document_arena(document), uint32_t, originals.count), 0};
    for (; result.items && result.count < originals.count; result.count++) {
        result.items[result.count] = copies[originals.items[result.count]].items[lod_level - 1];
    }
    return result;
}

static void copy_nodes(LodPlan *plan, Indices nodes, const LodChain *chain, uint32_t lod_level, Followers *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t i = 0; i < nodes.count; i++) {
        copies[nodes.items[i]].items[copies[nodes.items[i]].count++] = document->nodes.count + i;
    }
    for (uint32_t i = 0; !arena->failed && i < nodes.count; i++) {
        Node copy = kiln_clone_node(document->storage, &document->nodes.items[nodes.items[i]]);
        const char *stem = kiln_level_stem(arena, copy.object.name);
        copy.object.origin = KILN_NONE;
        copy.object.name = stem ? kiln_arena_format(arena, "%s_LOD%u", stem, lod_level) : NULL;
        copy.children = copies_of(document, copy.children, copies, lod_level);
        copy.mesh = kiln_lod_drawn(plan, nodes.items[i], chain, lod_level).mesh;
        json_object_del(json_object_get(json_object_get(copy.object.rest, "extras"), "kiln"), "socket");
        if (!kiln_is_drawn(plan->roles[nodes.items[i]])) {
            kiln_drop_mesh(&copy);
            copies[nodes.items[i]].lacks_mesh = true;
        }
        KILN_ADD(document, nodes, copy);
    }
}

// `root_meshes` has a mesh for each level, if the root has handed one to level 0.
static void add_lower_levels(LodPlan *plan, Wrapper wrapper, const char *stem, const uint32_t *root_meshes,
                             const LodChain *chain, uint32_t *room, Followers *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Node head = document->nodes.items[wrapper.head];
    const Indices nodes = kiln_nodes_below(document, head.children, room);
    uint32_t levels[KILN_MAX_LEVELS + 1] = {wrapper.head};
    for (uint32_t lod_level = 1; !arena->failed && lod_level < chain->count; lod_level++) {
        Node level = KILN_NEW_NODE(kiln_arena_format(arena, "%s_LOD%u", stem, lod_level));
        copy_nodes(plan, nodes, chain, lod_level, copies);
        level.children = copies_of(document, head.children, copies, lod_level);
        kiln_draw_like(document, &head, &level);
        level.mesh = head.mesh == KILN_NONE ? KILN_NONE : root_meshes[lod_level];
        levels[lod_level] = KILN_ADD(document, nodes, level);
    }
    if (head.mesh != KILN_NONE && !arena->failed) {
        kiln_share_weight_channels(document, levels, chain->count);
    }
    kiln_lod_link(plan, wrapper.root, levels, chain);
}

static void lay_out_scene(LodPlan *plan, uint32_t scene, uint32_t *room, Followers *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Indices nodes = kiln_nodes_below(document, document->scenes.items[scene].nodes, room);
    const LodChain chain = kiln_joint_lod_chain(plan, nodes);
    if (chain.count == 1) {
        return;
    }
    const uint32_t kept = kiln_kept_root(&plan->wrapping, scene);
    const char *stem = kept == KILN_NONE ? NULL : kiln_level_stem(arena, document->nodes.items[kept].object.name);
    stem = stem ? stem : kiln_root_name(document, &document->scenes.items[scene], nodes);
    uint32_t root_meshes[KILN_MAX_LEVELS + 1] = {0};
    for (uint32_t lod_level = 1; kept != KILN_NONE && lod_level < chain.count; lod_level++) {
        root_meshes[lod_level] = kiln_lod_drawn(plan, kept, &chain, lod_level).mesh;
    }
    const Wrapper wrapper = stem ? kiln_wrap_scene(&plan->wrapping, scene, stem) : (Wrapper){0};
    if (!arena->failed) {
        add_lower_levels(plan, wrapper, stem, root_meshes, &chain, room, copies);
    }
}

bool kiln_lay_out_by_scene(LodPlan *plan) {
    const Arena *arena = kiln_document_arena(plan->document);
    Followers *copies = KILN_ZEROED(&plan->scratch, Followers, plan->hierarchy.count);
    uint32_t *room = KILN_ALLOC(&plan->scratch, uint32_t, plan->hierarchy.count);
    if (!copies || !room) {
        return false;
    }
    for (uint32_t s = 0; !arena->failed && s < plan->document->scenes.count; s++) {
        lay_out_scene(plan, s, room, copies);
    }
    kiln_copy_channels(plan->document, KIND_NODE, copies, plan->hierarchy.count, FOLLOW_ALL);
    return !arena->failed;
}
