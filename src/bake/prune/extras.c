// Looks for numbers in extras, where games keep indices that kiln cannot tell from other numbers, and so cannot update.
#include "bake/prune/parts.h"
#include "gltf/json.h"

#include <string.h>

typedef struct Find {
    Place place;
    const char *key; // NULL until there is one
    uint32_t index;
} Find;

typedef struct Search {
    uint32_t first;
    uint32_t end;
    Place place;
    Find number;
    Find index; // a moved node's, under a key that speaks of nodes
} Search;

// `node_key` is the nearest key above that speaks of nodes, or NULL.
static void search_extras(Search *search, const char *key, const char *node_key, json_t *value) {
    uint32_t index;
    if (json_is_number(value) && !search->number.key) {
        search->number = (Find){.place = search->place, .key = key};
    }
    if (node_key && !search->index.key && kiln_json_to_index(value, &index) && index >= search->first &&
        index < search->end) {
        search->index = (Find){search->place, node_key, index};
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        search_extras(search, key, node_key, json_array_get(value, i));
    }
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member) {
        const bool is_index = kiln_text_equal_folded(name, "index") || kiln_text_equal_folded(name, "id");
        const bool is_own = strcmp(key, "extras") == 0 && strcmp(name, "kiln") == 0;
        if (!is_own && strcmp(name, "MSFT_screencoverage") != 0) {
            search_extras(search, name,
                          kiln_text_contains_folded(name, "node") ? name
                          : is_index                              ? node_key
                                                                  : NULL,
                          member);
        }
    }
}

// Extensions have extras too.
static void search_json(Search *search, json_t *json) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        search_json(search, json_array_get(json, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach (json, key, member) {
        if (strcmp(key, "extras") == 0) {
            search_extras(search, key, NULL, member);
        } else {
            search_json(search, member);
        }
    }
}

static void search_object(Search *search, const Document *document, Kind kind, uint32_t index) {
    search->place = kiln_place(document, kind, index);
    search_json(search, kiln_object(document, kind, index)->rest);
    for (uint32_t p = 0; kind == KIND_MESH && p < document->meshes.items[index].primitive_count; p++) {
        search_json(search, document->meshes.items[index].primitives[p].rest);
    }
    for (uint32_t c = 0; kind == KIND_ANIMATION && c < document->animations.items[index].channel_count; c++) {
        search_json(search, document->animations.items[index].channels[c].rest);
        search_json(search, document->animations.items[index].channels[c].target_rest);
    }
}

void kiln_note_indices_in_extras(Report *report, const Document *document, uint32_t first, uint32_t end) {
    if (first >= end) {
        return;
    }
    Search search = {.first = first, .end = end};
    search_json(&search, document->rest);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            search_object(&search, document, kind, i);
        }
    }
    if (search.index.key) {
        kiln_diagnose(report, CODE_EXTRAS_INDEX_STALE, search.index.place,
                      "\"%s\" in extras holds %u, but pruning removed or renumbered the node with that index",
                      search.index.key, search.index.index);
    } else if (search.number.key) {
        kiln_diagnose(
            report, CODE_NODES_RENUMBERED, search.number.place,
            "nodes from index %u on are removed or renumbered, and numbers in extras, such as \"%s\", are not updated",
            first, search.number.key);
    }
}
