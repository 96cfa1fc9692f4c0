// Takes the extensions that nothing uses off extensionsUsed and extensionsRequired.
#include "bake/prune/parts.h"
#include "gltf/extensions.h"
#include "query/streams.h"

#include <string.h>

typedef struct Unused {
    const char **names;
    uint32_t count;
} Unused;

static void cross_off(Unused *unused, const char *name) {
    for (uint32_t i = unused->count; i-- > 0;) {
        if (strcmp(unused->names[i], name) == 0) {
            unused->names[i] = unused->names[--unused->count];
        }
    }
}

static void search_json(Unused *unused, json_t *json) {
    if (!json || !unused->count) {
        return;
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        search_json(unused, json_array_get(json, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach (json_object_get(json, "extensions"), key, member) {
        cross_off(unused, key);
    }
    json_object_foreach (json, key, member) {
        search_json(unused, strcmp(key, "extras") == 0 ? NULL : member);
    }
}

static void search_animation(Unused *unused, const Animation *animation) {
    for (uint32_t i = 0; i < animation->track_count; i++) {
        search_json(unused, animation->tracks[i].rest);
    }
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        search_json(unused, animation->channels[i].rest);
        search_json(unused, animation->channels[i].target_rest);
    }
}

static void search_object(Unused *unused, const Document *document, Kind kind, uint32_t index) {
    search_json(unused, kiln_object(document, kind, index)->rest);
    const Sparse *sparse = kind == KIND_ACCESSOR ? document->accessors.items[index].sparse : NULL;
    if (kind == KIND_MESH) {
        for (uint32_t p = 0; p < document->meshes.items[index].primitive_count; p++) {
            search_json(unused, document->meshes.items[index].primitives[p].rest);
        }
    } else if (kind == KIND_ANIMATION) {
        search_animation(unused, &document->animations.items[index]);
    } else if (sparse) {
        search_json(unused, sparse->rest);
        search_json(unused, sparse->indices_rest);
        search_json(unused, sparse->values_rest);
    }
}

// Godot's means something by its declaration alone, and so may one that kiln does not know.
static bool has_visible_uses(const char *name) {
    return kiln_extension_class(name) != EXTENSION_OPAQUE && strcmp(name, "GODOT_single_root") != 0;
}

void kiln_prune_declarations(Pruning *pruning) {
    Document *document = pruning->document;
    const NameList *declared = &document->extensions_used;
    Unused unused = {KILN_ALLOC(&pruning->scratch, const char *, declared->count), 0};
    if (!unused.names) {
        return;
    }
    for (uint32_t i = 0; i < declared->count; i++) {
        if (has_visible_uses(declared->items[i])) {
            cross_off(&unused, declared->items[i]); // it may be declared twice
            unused.names[unused.count++] = declared->items[i];
        }
    }
    if (unused.count && kiln_needs_quantization(document)) {
        cross_off(&unused, KILN_QUANTIZATION);
    }
    search_json(&unused, document->rest);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; unused.count && i < kiln_object_count(document, kind); i++) {
            search_object(&unused, document, kind, i);
        }
    }
    for (uint32_t i = 0; i < unused.count; i++) {
        kiln_undeclare_extension(document, unused.names[i]);
    }
    pruning->removed_extensions += unused.count;
}
