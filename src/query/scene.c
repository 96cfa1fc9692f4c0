#include "query/scene.h"

#include "base/hash.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <stdlib.h>
#include <string.h>

typedef struct LevelName {
    const char *text;
    size_t stem_length;
    uint32_t parent;
    uint32_t level; // 0 also without a suffix
} LevelName;

static LevelName parse_name(const char *name, uint32_t parent) {
    enum {
        MAX_DIGITS = 4
    };
    const size_t length = strlen(name);
    size_t digits = 0;
    while (digits < length && kiln_is_digit(name[length - 1 - digits])) {
        digits++;
    }
    LevelName parsed = {name, length, parent, 0};
    const size_t suffix = strlen("_LOD") + digits;
    if (digits && digits <= MAX_DIGITS && suffix <= length && kiln_text_starts_folded(name + length - suffix, "_lod")) {
        parsed.stem_length -= suffix;
        for (size_t i = length - digits; i < length; i++) {
            parsed.level = parsed.level * 10 + (uint32_t)(name[i] - '0');
        }
    }
    return parsed;
}

size_t kiln_stem_length(const char *name) {
    return parse_name(name, KILN_NONE).stem_length;
}

bool kiln_is_impostor(const Document *document, uint32_t mesh) {
    return mesh != KILN_NONE && json_is_object(kiln_own_extra(document->meshes.items[mesh].object.rest, "impostor"));
}

bool kiln_is_lower_level_file(const Document *document) {
    bool found = false;
    for (uint32_t s = 0; !found && s < document->scenes.count; s++) {
        found = kiln_own_extra(document->scenes.items[s].object.rest, "lod");
    }
    return found;
}

bool kiln_is_level_file(const Document *document) {
    return kiln_own_extra(document->rest, KILN_LEVEL_FILES_RECORD) || kiln_is_lower_level_file(document);
}

static bool same_family(const void *context, uint32_t a, uint32_t b) {
    const LevelName *names = context;
    bool same = names[a].parent == names[b].parent && names[a].stem_length == names[b].stem_length;
    for (size_t i = 0; same && i < names[a].stem_length; i++) {
        same = kiln_lower(names[a].text[i]) == kiln_lower(names[b].text[i]);
    }
    return same;
}

static uint64_t hash_family(const LevelName *name) {
    uint64_t hash = name->parent;
    for (size_t i = 0; i < name->stem_length; i++) {
        hash = hash * 1099511628211U + (uint8_t)kiln_lower(name->text[i]);
    }
    return kiln_hash(&hash, sizeof hash, 0);
}

static void link_by_name(const Document *document, const Hierarchy *hierarchy, ChainLink *links, Arena *scratch) {
    LevelName *names = KILN_ZEROED(scratch, LevelName, hierarchy->count);
    IndexSet families = kiln_index_set_create(scratch, hierarchy->count);
    // Every level 0 goes in first, so that it is what its lower levels find.
    for (uint32_t step = 0; !scratch->failed && step < 2 * hierarchy->count; step++) {
        const uint32_t node = step % hierarchy->count;
        const char *text = document->nodes.items[node].object.name;
        if (!text || links[node].head != KILN_NONE) {
            continue;
        }
        names[node] = parse_name(text, hierarchy->parents[node]);
        if ((names[node].level > 0) != (step >= hierarchy->count)) {
            continue;
        }
        const uint32_t head = kiln_index_set_intern(&families, node, hash_family(&names[node]), same_family, names);
        if (names[node].level > 0) {
            links[node] = (ChainLink){head, names[node].level};
            links[head].head = head;
        }
    }
}

static void link_by_extension(const Document *document, ChainLink *links) {
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const json_t *ids =
            json_object_get(kiln_extension(document->nodes.items[node].object.rest, KILN_MSFT_LOD), "ids");
        for (uint32_t i = 0; i < json_array_size(ids); i++) {
            uint32_t level;
            if (kiln_json_to_index(json_array_get(ids, i), &level) && level != node) {
                links[level] = (ChainLink){node, i + 1};
                links[node].head = links[node].head == KILN_NONE ? node : links[node].head;
            }
        }
    }
}

ChainLink *kiln_find_chains(const Document *document, const Hierarchy *hierarchy, Arena *arena) {
    ChainLink *links = KILN_ALLOC(arena, ChainLink, hierarchy->count);
    if (!links) {
        return NULL;
    }
    for (uint32_t node = 0; node < hierarchy->count; node++) {
        links[node] = (ChainLink){KILN_NONE, 0};
    }
    link_by_extension(document, links);
    Arena scratch = {0};
    link_by_name(document, hierarchy, links, &scratch);
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        // Where level 0 is a plain node, its children may have chains of their own.
        if (parent != KILN_NONE && links[parent].head != KILN_NONE &&
            (links[node].head == KILN_NONE || links[parent].level > 0)) {
            links[node] = links[parent];
        }
    }
    return links;
}

Document kiln_document_at_level(const Document *whole, uint32_t level, Arena *arena) {
    const LevelFiles files = whole->level_files;
    Document document = *whole;
    if (files.swap_count) {
        document.nodes.items = KILN_COPY(arena, Node, whole->nodes.items, whole->nodes.count);
    }
    for (uint32_t s = 0; document.nodes.items && s < files.swap_count; s++) {
        Node *node = &document.nodes.items[files.swaps[s].node];
        if (files.swaps[s].level == level) {
            node->weights = node->weights.count ? node->weights : whole->meshes.items[node->mesh].weights;
            node->mesh = files.swaps[s].mesh;
            node->skin = files.swaps[s].skin;
        }
    }
    return document;
}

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
