#include "query/lod_chains.h"

#include "base/hash.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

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
