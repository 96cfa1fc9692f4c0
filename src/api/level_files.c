#include "api/level_files.h"

#include "bake/passes.h"
#include "base/path.h"
#include "gltf/channels.h"
#include "gltf/clone.h"
#include "gltf/compact.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "gltf/uri.h"
#include "gltf/write.h"
#include "query/levels/chain.h"
#include "query/levels/extract.h"
#include "query/scene.h"
#include "query/streams.h"

typedef struct Extract {
    Storage storage;
    Document document;
} Extract;

// Meshes and skins that nothing used before the swaps are the author's, and stay.
static bool pin_unused(Document *document, Kind kind) {
    Arena scratch = {0};
    const bool *referenced = kiln_mark_referenced(document, kind, &scratch);
    for (uint32_t i = 0; referenced && i < kiln_object_count(document, kind); i++) {
        kiln_object(document, kind, i)->pinned =
            !referenced[i] || (document->frozen && i < document->loaded_counts[kind]);
    }
    kiln_arena_free(&scratch);
    return referenced;
}

static void add_copy(Copies *copies, uint32_t mesh) {
    bool is_new = copies->count < KILN_COUNT_OF(copies->items);
    for (uint32_t i = 0; i < copies->count; i++) {
        is_new &= copies->items[i] != mesh;
    }
    if (is_new) {
        copies->items[copies->count++] = mesh;
    }
}

// An animation pointer to a mesh's weights moves to whatever the mesh's nodes draw now.
static bool follow_swaps(const Document *source, Document *document) {
    Arena scratch = {0};
    Copies *drawn = KILN_ZEROED(&scratch, Copies, source->meshes.count);
    for (uint32_t node = 0; drawn && node < source->nodes.count; node++) {
        if (source->nodes.items[node].mesh != KILN_NONE && document->nodes.items[node].mesh != KILN_NONE) {
            add_copy(&drawn[source->nodes.items[node].mesh], document->nodes.items[node].mesh);
        }
    }
    kiln_copy_channels(document, KIND_MESH, drawn, drawn ? source->meshes.count : 0, MOVE_WEIGHT_CHANNELS);
    return kiln_arena_finish(&scratch) && !kiln_document_arena(document)->failed;
}

static void apply_swaps(Document *document, uint32_t level) {
    const LevelFiles files = document->level_files;
    for (const LevelSwap *swap = files.swaps; swap < files.swaps + files.swap_count; swap++) {
        if (swap->level == level) {
            kiln_draw(document, &document->nodes.items[swap->node], (Drawn){swap->mesh, swap->skin, swap->instances});
        }
    }
    for (uint32_t s = 0; level && s < document->scenes.count; s++) {
        kiln_own_extra_set(document->storage, &document->scenes.items[s].object.rest, "lod",
                           json_deep_copy(json_array_get(files.notes, level - 1)));
    }
    document->level_files = (LevelFiles){0};
}

static const json_t *last_note(const Document *source) {
    return json_array_get(source->level_files.notes, source->level_files.count - 1);
}

static bool has_impostors(const Document *source) {
    return json_object_get(last_note(source), KILN_IMPOSTOR_SCENES);
}

static bool select_level(const Work *work, const Document *source, uint32_t level, Extract *extract) {
    Document *document = &extract->document;
    if (!kiln_document_clone(source, &extract->storage, document)) {
        return false;
    }
    if (has_impostors(source) && level == source->level_files.count) {
        return kiln_keep_only_impostors(document, last_note(source));
    }
    if (!pin_unused(document, KIND_MESH) || !pin_unused(document, KIND_SKIN)) {
        return false;
    }
    apply_swaps(document, level);
    if (source->level_files.is_chain) {
        return kiln_keep_one_level(document, level) && (!has_impostors(source) || kiln_drop_impostors(document)) &&
               kiln_compact(document, KIND_ACCESSOR);
    }
    // A lower level is optimised once more, to shed the vertices that only level 0 uses.
    Report unwanted = {0};
    Work quiet = *work;
    quiet.report = &unwanted;
    quiet.stage = "optimize";
    const BakeSettings settings = {.options.compress = document->encoder};
    const bool ok = (level == 0 || (follow_swaps(source, document) && kiln_drop_components(source, document))) &&
                    kiln_compact(document, KIND_MESH) && kiln_compact(document, KIND_SKIN) &&
                    (!has_impostors(source) || kiln_drop_impostors(document)) &&
                    (level == 0 || (kiln_pass_optimize(&quiet, &settings, document) &&
                                    kiln_pass_deduplicate(&quiet, &settings, document))) &&
                    kiln_compact(document, KIND_ACCESSOR);
    kiln_report_clear(&unwanted);
    return ok;
}

// The file is stored as if it had been baked alone, so that baking it again changes nothing.
static bool choose_storage(const Work *work, Document *document) {
    if (!kiln_needs_quantization(document)) {
        kiln_undeclare_extension(document, KILN_QUANTIZATION);
    }
    return !document->encoder || kiln_pass_compress(work, &(BakeSettings){0}, document);
}

// Free the extract whatever the result.
static bool extract_level(const Work *work, const Document *source, uint32_t level, Extract *extract) {
    return select_level(work, source, level, extract) && choose_storage(work, &extract->document);
}

static void free_extract(Extract *extract) {
    kiln_document_free(&extract->document);
    kiln_storage_free(&extract->storage);
}

const char *kiln_level_path(Arena *arena, const char *path, uint32_t level) {
    const char *stem = level ? kiln_path_without_suffix(arena, path) : NULL;
    return stem ? kiln_arena_format(arena, "%s_LOD%u%s", stem, level, path + strlen(stem)) : level ? NULL : path;
}

bool kiln_keep_level_images(const kiln_bake_options *settings, Document *document) {
    const char *uri = kiln_json_text_or(kiln_own_extra(document->rest, KILN_LEVEL_FILES_RECORD), "images", NULL);
    const char *stem =
        uri && settings->lod_style == KILN_LOD_STYLE_FILES ? kiln_uri_decode(uri, kiln_document_arena(document)) : NULL;
    document->level_files.image_stem = stem && kiln_path_name(stem) == stem ? stem : NULL;
    return !kiln_document_arena(document)->failed;
}

// `path` is that of level 0, or NULL in memory. An impostor has images of its own, and compiled parts have an option
// that says where theirs go.
static bool record_set(const Document *source, uint32_t level, const char *path, Document *document) {
    Arena *arena = kiln_document_arena(document);
    const uint32_t mesh_levels = source->level_files.count + 1 - has_impostors(source);
    if (level == 0 && mesh_levels == 1) {
        return true;
    }
    const bool shares_images = path && level < mesh_levels && !source->level_files.is_chain && document->images.count &&
                               !document->image_folder;
    const char *stem = shares_images ? kiln_path_without_suffix(arena, kiln_path_name(path)) : NULL;
    const char *request = kiln_json_text_or(kiln_own_extra(source->rest, KILN_LEVEL_FILES_RECORD), "request", NULL);
    document->level_files.image_stem = stem;
    document->level_files.is_sealed = level > 0;
    // json_pack's "s*" would leave a member out in silence when memory runs out.
    json_t *record = request ? json_pack("{ss}", "request", request) : json_object();
    arena->failed |= stem && json_object_set_new(record, "images", json_string(kiln_uri_encode(stem, arena))) != 0;
    kiln_own_extra_set(document->storage, &document->rest, KILN_LEVEL_FILES_RECORD, record);
    return !arena->failed;
}

bool kiln_write_with_levels(const Work *work, const Document *document, const char *path, uint64_t *size) {
    static const TableShape FILES = {"levelFiles", false, {"level", "output", "bytes"}};
    const uint32_t count = document->level_files.count + 1;
    if (count == 1) {
        return kiln_gltf_write_files(work, &(Destination){document, path, .size = size}, 1, &document->storage->files);
    }
    Extract extracts[KILN_MAX_LEVEL_FILES] = {0};
    Destination destinations[KILN_MAX_LEVEL_FILES] = {0};
    uint64_t sizes[KILN_MAX_LEVEL_FILES];
    bool ok = true;
    for (uint32_t level = 0; ok && level < count; level++) {
        destinations[level] = (Destination){
            &extracts[level].document, kiln_level_path(&extracts[level].storage.arena, path, level), &sizes[level]};
        ok = destinations[level].path && extract_level(work, document, level, &extracts[level]) &&
             record_set(document, level, path, &extracts[level].document);
    }
    ok = ok && kiln_gltf_write_files(work, destinations, count, &document->storage->files);
    *size = 0;
    for (uint32_t level = 0; level < count; level++) {
        if (ok) {
            kiln_report_add_row(
                work->report, &FILES,
                (const Cell[]){KILN_NUMBER(level), KILN_TEXT(destinations[level].path), KILN_NUMBER(sizes[level])});
            *size += sizes[level];
        }
        free_extract(&extracts[level]);
    }
    return ok;
}

bool kiln_write_level(const Work *work, const Document *document, uint32_t level, ByteBuffer *glb) {
    if (document->level_files.count == 0) {
        return kiln_gltf_write_memory(work, document, glb);
    }
    Extract extract = {0};
    const bool ok = extract_level(work, document, level, &extract) &&
                    record_set(document, level, NULL, &extract.document) &&
                    kiln_gltf_write_memory(work, &extract.document, glb);
    free_extract(&extract);
    return ok;
}
