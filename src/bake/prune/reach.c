// Finds what the scenes and clips use.
#include "bake/prune/parts.h"
#include "gltf/hierarchy.h"
#include "gltf/references.h"
#include "query/node_roles.h"

typedef struct Pending {
    Kind kind;
    uint32_t index;
} Pending;

typedef struct Search {
    Reachability reach;
    bool *is_needed; // of nodes: for more than a place in a tree
    Pending *pending;
    size_t pending_count;
} Search;

static void arrive(Search *search, Kind kind, uint32_t index) {
    if (!search->reach.stays[kind][index]) {
        search->reach.stays[kind][index] = true;
        search->pending[search->pending_count++] = (Pending){kind, index};
    }
}

static uint32_t follow(void *context, const Reference *reference) {
    Search *search = context;
    if (reference->kind == KIND_NODE) {
        const bool only_places =
            !reference->path && (reference->holder == KIND_SCENE || reference->holder == KIND_NODE);
        search->is_needed[reference->index] |= !only_places;
    }
    if (reference->kind != KIND_COUNT) {
        arrive(search, reference->kind, reference->index);
    }
    return reference->index;
}

static void start_from_roots(Search *search, const Document *document) {
    // The writer settles which views and buffers are needed.
    static const Kind ROOTS[] = {KIND_SCENE, KIND_ANIMATION, KIND_VIEW, KIND_BUFFER};
    for (size_t k = 0; k < KILN_COUNT_OF(ROOTS); k++) {
        for (uint32_t i = 0; i < kiln_object_count(document, ROOTS[k]); i++) {
            arrive(search, ROOTS[k], i);
        }
    }
    kiln_visit_root_references(document, follow, search);
    // The targets of clips are known before any skin is judged.
    for (uint32_t i = 0; i < document->animations.count; i++) {
        kiln_visit_object_references(document, KIND_ANIMATION, i, follow, search);
    }
    if (document->nodes.count && kiln_names_include(&document->extensions_used, "GODOT_single_root")) {
        search->is_needed[0] = true;
    }
}

static void spare_nodes(Search *search, Pruning *pruning, const Hierarchy *hierarchy, kiln_strings patterns) {
    const bool *matches =
        patterns.count ? kiln_nodes_matching(pruning->document, hierarchy, patterns, &pruning->scratch) : NULL;
    for (uint32_t i = 0; matches && i < hierarchy->count; i++) {
        if (matches[i]) {
            search->is_needed[i] = true;
            arrive(search, KIND_NODE, i);
        }
    }
}

// A file of clips for a character that is stored elsewhere is matched to it by its whole skeleton, and engines make a
// skeleton only of a skin's joints.
static void spare_skeleton(Search *search, const Document *document) {
    bool has_mesh = false;
    bool has_skinned_mesh = false;
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        has_mesh |= document->nodes.items[i].mesh != KILN_NONE;
        has_skinned_mesh |= document->nodes.items[i].skin != KILN_NONE;
    }
    for (uint32_t i = 0; document->animations.count && !has_mesh && i < document->nodes.count; i++) {
        search->is_needed[i] = true;
        arrive(search, KIND_NODE, i);
    }
    for (uint32_t s = 0; !has_skinned_mesh && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            if (search->is_needed[joints.items[j]]) {
                arrive(search, KIND_SKIN, s);
            }
        }
    }
}

// A socket's name and place outlive its mesh.
static bool is_dispensable(const Node *node, bool was_emptied) {
    const bool is_named = node->object.name && *node->object.name;
    return (!is_named || (was_emptied && !kiln_roles_of_node_name(node->object.name))) &&
           json_object_size(node->object.rest) == 0 && node->mesh == KILN_NONE && node->skin == KILN_NONE &&
           node->camera == KILN_NONE;
}

// From the leaves up, so that a branch of nothing but blanks goes whole.
static void drop_blank_leaves(const Search *search, const Document *document, const Hierarchy *hierarchy,
                              FormerMeshes former) {
    bool *stays = search->reach.stays[KIND_NODE];
    for (uint32_t place = hierarchy->count; place-- > 0;) {
        const uint32_t i = hierarchy->order[place];
        const Node *node = &document->nodes.items[i];
        bool goes = !search->is_needed[i] && is_dispensable(node, i < former.count && former.had_mesh[i]);
        for (uint32_t c = 0; goes && c < node->children.count; c++) {
            goes = !stays[node->children.items[c]];
        }
        stays[i] &= !goes;
    }
}

Reachability kiln_find_reach(Pruning *pruning, FormerMeshes former) {
    const Document *document = pruning->document;
    Arena *scratch = &pruning->scratch;
    Search search = {.is_needed = KILN_ZEROED(scratch, bool, document->nodes.count)};
    size_t total = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        search.reach.stays[kind] = KILN_ZEROED(scratch, bool, kiln_object_count(document, kind));
        total += kiln_object_count(document, kind);
    }
    search.pending = KILN_ALLOC(scratch, Pending, total);
    const Hierarchy hierarchy = kiln_hierarchy_build(document, scratch);
    if (scratch->failed) {
        return search.reach;
    }
    start_from_roots(&search, document);
    spare_skeleton(&search, document);
    spare_nodes(&search, pruning, &hierarchy, pruning->settings->options.keep);
    spare_nodes(&search, pruning, &hierarchy, pruning->settings->options.skip);
    while (search.pending_count) {
        const Pending next = search.pending[--search.pending_count];
        kiln_visit_object_references(document, next.kind, next.index, follow, &search);
        // A joint or a target outside the scenes is still placed by its ancestors.
        if (next.kind == KIND_NODE && hierarchy.parents[next.index] != KILN_NONE) {
            arrive(&search, KIND_NODE, hierarchy.parents[next.index]);
        }
    }
    drop_blank_leaves(&search, document, &hierarchy, former);
    return search.reach;
}
