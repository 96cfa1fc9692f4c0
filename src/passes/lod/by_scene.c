// One chain for each scene: a new root holds level 0, and each lower level is a copy of all the nodes.
#include "gltf/clone.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "passes/lod/channels.h"
#include "passes/lod/plan.h"
#include "passes/lod/roots.h"

#include <string.h>

const char *kiln_scene_layout_obstacle(LodPlan *plan) {
    const Document *document = plan->document;
    for (uint32_t node = 0; node < plan->hierarchy.count; node++) {
        if (document->nodes.items[node].skin != KILN_NONE) {
            return "it has a skin";
        }
    }
    bool *is_listed = KILN_ZEROED(&plan->scratch, bool, plan->hierarchy.count);
    for (uint32_t s = 0; is_listed && s < document->scenes.count; s++) {
        const Indices roots = document->scenes.items[s].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            if (is_listed[roots.items[i]] || plan->hierarchy.parents[roots.items[i]] != KILN_NONE) {
                return "its scenes share nodes";
            }
            is_listed[roots.items[i]] = true;
        }
    }
    return plan->has_chains         ? "some of its nodes have levels already"
           : document->scenes.count ? NULL
                                    : "it has no scene";
}

Indices kiln_nodes_below(const Document *document, Indices roots, uint32_t *items) {
    Indices nodes = {items, 0};
    for (uint32_t next = 0; next <= nodes.count; next++) {
        const Indices added = next ? document->nodes.items[items[next - 1]].children : roots;
        for (uint32_t i = 0; i < added.count; i++) {
            items[nodes.count++] = added.items[i];
        }
    }
    return nodes;
}

const char *kiln_root_name(const Document *document, const Scene *scene, Indices nodes) {
    const char *name = scene->object.name && *scene->object.name ? scene->object.name : "Asset";
    for (bool is_taken = true; is_taken && name;) {
        is_taken = false;
        for (uint32_t i = 0; !is_taken && i < nodes.count; i++) {
            const char *other = document->nodes.items[nodes.items[i]].object.name;
            is_taken = other && strcmp(other, name) == 0;
        }
        name = is_taken ? kiln_arena_format(kiln_document_arena(document), "%s_Root", name) : name;
    }
    return name;
}

static Indices copies_of(const Document *document, Indices originals, const Followers *copies, uint32_t rung) {
    Indices result = {KILN_ALLOC(kiln_document_arena(document), uint32_t, originals.count), 0};
    for (; result.items && result.count < originals.count; result.count++) {
        result.items[result.count] = copies[originals.items[result.count]].items[rung - 1];
    }
    return result;
}

static void copy_nodes(LodPlan *plan, Indices nodes, const Ladder *ladder, uint32_t rung, Followers *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t i = 0; i < nodes.count; i++) {
        copies[nodes.items[i]].items[copies[nodes.items[i]].count++] = document->nodes.count + i;
    }
    for (uint32_t i = 0; !arena->failed && i < nodes.count; i++) {
        Node copy = kiln_clone_node(document->storage, &document->nodes.items[nodes.items[i]]);
        copy.object.origin = KILN_NONE;
        copy.object.name = copy.object.name ? kiln_arena_format(arena, "%s_LOD%u", copy.object.name, rung) : NULL;
        copy.children = copies_of(document, copy.children, copies, rung);
        copy.mesh = kiln_lod_drawn(plan, nodes.items[i], ladder, rung).mesh;
        // With a suffix, its name would no longer keep an engine from drawing it.
        if (plan->skips[nodes.items[i]] == SKIP_COLLISION) {
            copy.mesh = KILN_NONE;
            copy.weights = (Numbers){0};
            kiln_extension_remove(copy.object.rest, KILN_INSTANCING);
            copies[nodes.items[i]].lacks_mesh = true;
        }
        KILN_ADD(document, nodes, copy);
    }
}

// Compiled parts have such a root, which turns them upright.
static bool is_asset_root(const Document *document, Indices roots) {
    const Node *root = roots.count == 1 ? &document->nodes.items[roots.items[0]] : NULL;
    bool is_still = root && root->object.name && kiln_own_extra(root->object.rest, "asset");
    for (uint32_t a = 0; is_still && a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        for (uint32_t c = 0; c < clip->channel_count; c++) {
            is_still &= clip->channels[c].node != roots.items[0] && clip->channels[c].node != KILN_NONE;
        }
    }
    return is_still && !json_object_get(root->object.rest, "extensions");
}

// The root becomes level 0, and a new one takes its name, its turn and its extras.
static uint32_t lay_out_under_turn(LodPlan *plan, Indices nodes, const Ladder *ladder, Followers *copies) {
    Document *document = plan->document;
    uint32_t levels[KILN_MOST_LEVELS + 1] = {nodes.items[0]};
    Node *old = &document->nodes.items[levels[0]];
    Node top = KILN_NEW_NODE(old->object.name);
    top.object.rest = old->object.rest;
    top.transform = old->transform;
    old->object.rest = NULL;
    old->transform = (Transform){0};
    const uint32_t root = KILN_ADD(document, nodes, top);
    for (uint32_t rung = 1; rung < ladder->count; rung++) {
        levels[rung] = document->nodes.count;
        copy_nodes(plan, nodes, ladder, rung, copies);
    }
    document->nodes.items[levels[0]].object.name =
        kiln_arena_format(kiln_document_arena(document), "%s_LOD0", top.object.name);
    kiln_lod_link(plan, root, levels, ladder);
    return root;
}

static void lay_out_scene(LodPlan *plan, uint32_t index, uint32_t *room, Followers *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Indices roots = document->scenes.items[index].nodes;
    const Indices nodes = kiln_nodes_below(document, roots, room);
    const Ladder ladder = kiln_joint_ladder(plan, nodes);
    if (ladder.count > 1 && is_asset_root(document, roots)) {
        const uint32_t root = lay_out_under_turn(plan, nodes, &ladder, copies);
        document->scenes.items[index].nodes = (Indices){KILN_COPY(arena, uint32_t, &root, 1), 1};
        return;
    }
    const char *name = ladder.count > 1 ? kiln_root_name(document, &document->scenes.items[index], nodes) : NULL;
    if (!name) {
        return;
    }
    const uint32_t root = KILN_ADD(document, nodes, KILN_NEW_NODE(name));
    uint32_t levels[KILN_MOST_LEVELS + 1];
    for (uint32_t rung = 0; rung < ladder.count; rung++) {
        Node level = KILN_NEW_NODE(kiln_arena_format(arena, "%s_LOD%u", name, rung));
        if (rung) {
            copy_nodes(plan, nodes, &ladder, rung, copies);
        }
        level.children = rung ? copies_of(document, roots, copies, rung) : roots;
        levels[rung] = KILN_ADD(document, nodes, level);
    }
    kiln_lod_link(plan, root, levels, &ladder);
    document->scenes.items[index].nodes = (Indices){KILN_COPY(arena, uint32_t, &root, 1), 1};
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
