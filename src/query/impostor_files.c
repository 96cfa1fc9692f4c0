#include "query/impostor_files.h"

#include "gltf/compact.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "query/lod_chains.h"

#include <string.h>

// Each refers only to those after it.
static const Kind PARTS[] = {KIND_MESH, KIND_MATERIAL, KIND_TEXTURE, KIND_SAMPLER, KIND_IMAGE, KIND_ACCESSOR};

static bool compact_parts(Document *document) {
    bool ok = !kiln_document_arena(document)->failed;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(PARTS); i++) {
        ok = kiln_compact(document, PARTS[i]);
    }
    return ok;
}

static bool is_used_by(const Document *document, Kind kind, const char *extension) {
    bool is_used = false;
    for (uint32_t i = 0; !is_used && i < kiln_object_count(document, kind); i++) {
        is_used = kiln_extension(kiln_object(document, kind, i)->rest, extension);
    }
    return is_used;
}

// Leaves empty scenes, and nothing that holds on to a mesh, a material or their data.
static void clear_out(Document *document) {
    static const Kind GONE[] = {KIND_NODE, KIND_SKIN, KIND_ANIMATION, KIND_CAMERA};
    for (size_t i = 0; i < KILN_COUNT_OF(GONE); i++) {
        kiln_objects_resize(document, GONE[i], 0);
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            kiln_object(document, kind, i)->pinned = false;
        }
    }
    for (uint32_t s = 0; s < document->scenes.count; s++) {
        document->scenes.items[s].nodes = (Indices){0};
        json_object_del(document->scenes.items[s].object.rest, "extensions");
    }
    json_object_del(document->rest, "extensions");
    json_object_del(json_object_get(document->rest, "asset"), "extensions");
    json_object_del(json_object_get(json_object_get(document->rest, "extras"), "kiln"), "lightmap");
    document->frozen = document->whole_buffers = false;
    document->level_files = (LevelFiles){0};
}

static void show_impostor(Document *document, uint32_t mesh, const json_t *slot) {
    Storage *storage = document->storage;
    const json_t *name = json_array_get(slot, 1);
    const json_t *layout = kiln_own_extra(document->meshes.items[mesh].object.rest, "impostor");
    Node node = KILN_NEW_NODE(kiln_arena_text(&storage->arena, json_string_value(name), json_string_length(name)));
    node.mesh = mesh;
    kiln_own_extra_set(storage, &node.object.rest, "impostor", json_deep_copy(layout));
    const uint32_t root = KILN_ADD(document, nodes, node);
    document->scenes.items[json_integer_value(json_array_get(slot, 0))].nodes =
        (Indices){KILN_COPY(&storage->arena, uint32_t, &root, 1), 1};
}

static void undeclare_unused(Document *document, const char *extension) {
    if (!is_used_by(document, KIND_TEXTURE, extension) && !is_used_by(document, KIND_MATERIAL, extension)) {
        kiln_undeclare_extension(document, extension);
    }
}

bool kiln_keep_only_impostors(Document *document, const json_t *note) {
    clear_out(document);
    size_t shown = 0;
    for (uint32_t mesh = 0; mesh < document->meshes.count; mesh++) {
        if (kiln_is_impostor(document, mesh)) {
            show_impostor(document, mesh, json_array_get(json_object_get(note, KILN_IMPOSTOR_SCENES), shown++));
        }
    }
    for (uint32_t s = 0; s < document->scenes.count; s++) {
        json_t *record = json_deep_copy(note);
        json_object_del(record, KILN_IMPOSTOR_SCENES);
        kiln_own_extra_set(document->storage, &document->scenes.items[s].object.rest, "lod", record);
    }
    const bool ok = compact_parts(document);
    for (uint32_t i = document->extensions_used.count; i-- > 0;) {
        // The impostor is not quantised, but its file is compressed like the others.
        if (strcmp(document->extensions_used.items[i], KILN_MESHOPT) != 0) {
            undeclare_unused(document, document->extensions_used.items[i]);
        }
    }
    return ok;
}

bool kiln_drop_impostors(Document *document) {
    Arena scratch = {0};
    // What nothing refers to now is the author's, and stays.
    for (const Kind *kind = PARTS; *kind != KIND_ACCESSOR; kind++) {
        const bool *referenced = kiln_mark_referenced(document, *kind, &scratch);
        for (uint32_t i = 0; referenced && i < kiln_object_count(document, *kind); i++) {
            kiln_object(document, *kind, i)->pinned |= !referenced[i];
        }
    }
    for (uint32_t mesh = 0; mesh < document->meshes.count; mesh++) {
        document->meshes.items[mesh].object.pinned &= !kiln_is_impostor(document, mesh);
    }
    const bool ok = !scratch.failed && compact_parts(document);
    undeclare_unused(document, KILN_BASISU);
    undeclare_unused(document, KILN_WEBP);
    kiln_arena_free(&scratch);
    return ok;
}
