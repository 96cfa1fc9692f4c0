#include "api/stale_levels.h"

#include "base/path.h"
#include "gltf/uri.h"
#include "gltf/write/seal.h"
#include "os/memmem.h"

#include <stdio.h>

typedef struct EarlierLevel {
    const char *path; // NULL where there is no file, or none that is this bake's concern
    SealState seal;
    json_t *parts;
} EarlierLevel;

static bool is_file(const char *path) {
    return path && kiln_file_info(path).kind == FILE_REGULAR;
}

// A file that cannot be read is empty, and so matches nothing.
static Bytes read_file(InputFiles *files, const char *path, Arena *arena) {
    Failure failure = {0};
    Bytes bytes = {0};
    const bool is_read = kiln_file_read(files, path, &bytes, &failure);
    arena->failed |= failure.out_of_memory;
    return is_read ? bytes : (Bytes){0};
}

// Where the input has level files of its own, each is baked to the output's level of that number.
static bool belongs_to_input(const char *input, uint32_t level, const char *path, Arena *arena) {
    return input && (is_file(kiln_level_path(arena, input, level)) ||
                     kiln_same_file(kiln_file_info(input).id, kiln_file_info(path).id));
}

EarlierLevels kiln_earlier_levels_find(const char *input, const char *output) {
    EarlierLevels earlier = {.input = input, .output = output};
    Arena *arena = &earlier.storage.arena;
    for (uint32_t level = 1; level < KILN_MAX_LEVEL_FILES; level++) {
        const char *path = kiln_level_path(arena, output, level);
        if (!is_file(path) || belongs_to_input(input, level, path, arena)) {
            continue;
        }
        earlier.files = earlier.files ? earlier.files : KILN_ZEROED(arena, EarlierLevel, KILN_MAX_LEVEL_FILES);
        if (earlier.files) {
            InputFiles files = {0};
            EarlierLevel *file = &earlier.files[level];
            file->path = path;
            file->seal = kiln_seal_read(&earlier.storage, path, read_file(&files, path, arena), &file->parts);
            kiln_files_free(&files);
        }
    }
    return earlier;
}

static void remove_file(Report *report, const char *path) {
    Failure failure = {0};
    if (kiln_file_remove(path, &failure)) {
        kiln_diagnose(report, CODE_LOD_FILE_REMOVED, KILN_WHOLE_FILE, "removed %s, which an earlier bake made", path);
    } else {
        kiln_diagnose(report, CODE_LOD_FILE_STALE, KILN_WHOLE_FILE,
                      "%s is from an earlier bake, and cannot be removed: %s", path, failure.cause);
    }
}

static void keep_file(Report *report, const char *path, bool is_changed) {
    kiln_diagnose(report, CODE_LOD_FILE_STALE, KILN_WHOLE_FILE, "%s is not from this bake. It stays, as %s", path,
                  is_changed ? "it was changed after kiln made it" : "nothing shows that kiln made it for this output");
}

static void read_if_present(InputFiles *files, const char *path, Arena *arena) {
    if (is_file(path)) {
        read_file(files, path, arena);
    }
}

// The models that may refer to a part: x.glb and x.gltf name their images alike.
static InputFiles read_models(const EarlierLevels *earlier, Arena *arena) {
    InputFiles models = {0};
    const char *stem = kiln_path_without_suffix(arena, earlier->output);
    const char *other_suffix = kiln_text_ends_folded(earlier->output, ".glb") ? ".gltf" : ".glb";
    const char *twin = stem ? kiln_arena_format(arena, "%s%s", stem, other_suffix) : NULL;
    for (uint32_t level = 0; twin && level < KILN_MAX_LEVEL_FILES; level++) {
        read_if_present(&models, kiln_level_path(arena, earlier->output, level), arena);
        read_if_present(&models, kiln_level_path(arena, twin, level), arena);
    }
    read_if_present(&models, earlier->input, arena);
    return models;
}

static bool is_mentioned(const InputFiles *models, const char *uri) {
    bool found = false;
    for (uint32_t i = 0; !found && i < models->count; i++) {
        found = kiln_memmem(models->items[i].bytes, uri);
    }
    return found;
}

static void remove_part(EarlierLevels *earlier, const char *uri, const json_t *checksum, Report *report) {
    Arena *arena = &earlier->storage.arena;
    const char *name = kiln_uri_decode(uri, arena);
    const int folder_length = (int)(kiln_path_name(earlier->output) - earlier->output);
    const char *path = name && kiln_path_name(name) == name
                           ? kiln_arena_format(arena, "%.*s%s", folder_length, earlier->output, name)
                           : NULL;
    if (is_file(path)) {
        InputFiles files = {0};
        const bool is_unchanged = kiln_seal_matches(checksum, read_file(&files, path, arena));
        kiln_files_free(&files);
        if (is_unchanged) {
            remove_file(report, path);
        } else if (!arena->failed) {
            keep_file(report, path, true);
        }
    }
}

static void remove_parts(EarlierLevels *earlier, Report *report) {
    Arena *arena = &earlier->storage.arena;
    json_t *parts = kiln_storage_keep(&earlier->storage, json_object());
    for (uint32_t level = 1; level < KILN_MAX_LEVEL_FILES; level++) {
        json_t *own = earlier->files[level].parts;
        arena->failed |= json_is_object(own) && json_object_update(parts, own) != 0;
    }
    InputFiles models = json_object_size(parts) ? read_models(earlier, arena) : (InputFiles){0};
    const char *uri;
    json_t *checksum;
    json_object_foreach (parts, uri, checksum) {
        if (!arena->failed && !is_mentioned(&models, uri)) {
            remove_part(earlier, uri, checksum, report);
        }
    }
    kiln_files_free(&models);
}

bool kiln_earlier_levels_remove(EarlierLevels *earlier, uint32_t file_count, Report *report) {
    if (earlier->storage.arena.failed || !earlier->files) {
        return !earlier->storage.arena.failed;
    }
    for (uint32_t level = KILN_MAX(file_count, 1); level < KILN_MAX_LEVEL_FILES; level++) {
        const EarlierLevel *file = &earlier->files[level];
        if (file->seal == SEAL_INTACT) {
            remove_file(report, file->path);
        } else if (file->path) {
            keep_file(report, file->path, file->seal == SEAL_BROKEN);
        }
    }
    remove_parts(earlier, report);
    return !earlier->storage.arena.failed;
}

void kiln_earlier_levels_free(EarlierLevels *earlier) {
    kiln_storage_free(&earlier->storage);
}
