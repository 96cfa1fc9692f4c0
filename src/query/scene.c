#include "query/scene.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <stdlib.h>

// For each root that stands in for another node, that node.
static uint32_t *find_stand_ins(const Document *document, const Hierarchy *plain, Arena *arena) {
    uint32_t *head_of = kiln_unset_indices(arena, plain->count);
    for (uint32_t node = 0; head_of && node < plain->count; node++) {
        const json_t *ids =
            json_object_get(kiln_extension(document->nodes.items[node].object.rest, KILN_MSFT_LOD), "ids");
        for (size_t i = 0; i < json_array_size(ids); i++) {
            uint32_t level;
            if (kiln_json_to_index(json_array_get(ids, i), &level) && level != node &&
                plain->parents[level] == KILN_NONE) {
                head_of[level] = node;
            }
        }
    }
    return head_of;
}

Hierarchy kiln_hierarchy_with_levels(const Document *document, Arena *arena) {
    const Hierarchy plain = kiln_hierarchy_build(document, arena);
    const uint32_t *head_of = find_stand_ins(document, &plain, arena);
    uint32_t *parents = KILN_COPY(arena, uint32_t, plain.parents, plain.count);
    uint32_t *order = KILN_ALLOC(arena, uint32_t, plain.count);
    uint32_t queued = 0;
    for (uint32_t node = 0; !arena->failed && node < plain.count; node++) {
        parents[node] = head_of[node] == KILN_NONE ? parents[node] : plain.parents[head_of[node]];
        if (parents[node] == KILN_NONE) {
            order[queued++] = node;
        }
    }
    const Buckets children =
        arena->failed ? (Buckets){0} : kiln_buckets_create(arena, parents, plain.count, plain.count);
    for (uint32_t next = 0; !arena->failed && next < queued; next++) {
        for (uint32_t i = 0; i < kiln_bucket_size(&children, order[next]); i++) {
            order[queued++] = kiln_bucket(&children, order[next])[i];
        }
    }
    // A level that holds its own level 0 would be its own ancestor.
    return queued == plain.count ? (Hierarchy){plain.count, parents, order} : plain;
}

// For each chain's head, the deepest of its levels up to `level`.
static uint32_t *choose_levels(const ChainLink *links, uint32_t count, uint32_t level, Arena *arena) {
    uint32_t *chosen = KILN_ZEROED(arena, uint32_t, count);
    for (uint32_t node = 0; chosen && node < count; node++) {
        const ChainLink link = links[node];
        // A lower level without a level 0 is all that there is to show.
        if (link.head != KILN_NONE && (link.level <= level || link.head == node)) {
            chosen[link.head] = KILN_MAX(chosen[link.head], link.level);
        }
    }
    return chosen;
}

bool *kiln_nodes_at_level(const Document *document, const Hierarchy *hierarchy, const ChainLink *links, uint32_t level,
                          Arena *arena) {
    const uint32_t *chosen = arena->failed ? NULL : choose_levels(links, hierarchy->count, level, arena);
    bool *shown = KILN_ALLOC(arena, bool, hierarchy->count);
    bool *hidden = KILN_ALLOC(arena, bool, hierarchy->count);
    for (uint32_t i = 0; chosen && !arena->failed && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const json_t *visibility = kiln_extension(document->nodes.items[node].object.rest, "KHR_node_visibility");
        hidden[node] = (parent != KILN_NONE && hidden[parent]) || json_is_false(json_object_get(visibility, "visible"));
        shown[node] = !hidden[node] && (links[node].head == KILN_NONE || links[node].level == chosen[links[node].head]);
    }
    return shown;
}

SceneLister kiln_scene_lister(const Document *document, const Hierarchy *hierarchy, const ChainLink *links,
                              Arena *arena) {
    const uint32_t count = hierarchy->count;
    uint32_t *leaders = KILN_COPY(arena, uint32_t, hierarchy->parents, count);
    for (uint32_t node = 0; !arena->failed && node < count; node++) {
        leaders[node] = leaders[node] == KILN_NONE ? links[node].head : leaders[node];
    }
    return arena->failed ? (SceneLister){0}
                         : (SceneLister){document,
                                         hierarchy,
                                         kiln_buckets_create(arena, leaders, count, count),
                                         KILN_ZEROED(arena, bool, count),
                                         {KILN_ALLOC(arena, uint32_t, count), 0}};
}

static void list_node(SceneLister *lister, uint32_t node) {
    if (!lister->is_listed[node]) {
        lister->is_listed[node] = true;
        lister->nodes.items[lister->nodes.count++] = node;
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

void kiln_scene_list(SceneLister *lister, uint32_t scene) {
    const Document *document = lister->document;
    while (lister->nodes.count) {
        lister->is_listed[lister->nodes.items[--lister->nodes.count]] = false;
    }
    scene = scene != KILN_NONE ? scene : document->scene != KILN_NONE ? document->scene : 0;
    const bool exists = scene < document->scenes.count;
    for (uint32_t i = 0; i < (exists ? document->scenes.items[scene].nodes.count : lister->hierarchy->count); i++) {
        list_node(lister, exists ? document->scenes.items[scene].nodes.items[i] : i);
    }
    for (uint32_t next = 0; next < lister->nodes.count; next++) {
        const uint32_t node = lister->nodes.items[next];
        for (uint32_t i = 0; i < kiln_bucket_size(&lister->followers, node); i++) {
            list_node(lister, kiln_bucket(&lister->followers, node)[i]);
        }
    }
    if (lister->nodes.count) {
        qsort(lister->nodes.items, lister->nodes.count, sizeof(uint32_t), ascending);
    }
}

bool *kiln_nodes_shown(const Document *document, const Hierarchy *hierarchy, uint32_t scene, uint32_t level,
                       Arena *arena) {
    const ChainLink *links = kiln_find_chains(document, hierarchy, arena);
    bool *shown = kiln_nodes_at_level(document, hierarchy, links, level, arena);
    SceneLister lister = kiln_scene_lister(document, hierarchy, links, arena);
    if (lister.document && !arena->failed) {
        kiln_scene_list(&lister, scene);
        for (uint32_t node = 0; node < hierarchy->count; node++) {
            shown[node] &= lister.is_listed[node];
        }
    }
    return shown;
}

uint32_t kiln_level_count(const Document *document, const Hierarchy *hierarchy, Arena *arena) {
    const ChainLink *links = kiln_find_chains(document, hierarchy, arena);
    uint32_t count = 1;
    for (uint32_t node = 0; !arena->failed && node < hierarchy->count; node++) {
        count = KILN_MAX(count, links[node].level + 1);
    }
    return count;
}
