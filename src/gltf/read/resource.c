// Fetches the file that a URI names, from the folders that a model may reach.
#include "base/dependency_log.h"
#include "base/path.h"
#include "gltf/read/loader.h"
#include "gltf/uri.h"
#include "image/foreign.h"

#include <string.h>

typedef enum Reach {
    REACH_NONE,
    REACH_NEIGHBOUR, // below the parent of the model's folder: only buffers and images
    REACH_ANY,
} Reach;

static const char *with_forward_slashes(Arena *arena, const char *name) {
    char *copy = name ? kiln_arena_text(arena, name, strlen(name)) : NULL;
    for (char *slash = copy; slash && (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    return copy;
}

typedef enum Spelling {
    SPELLING_RIGHT,
    SPELLING_UNESCAPED,
    SPELLING_BACKSLASHES,
    SPELLING_OTHER_CASE
} Spelling;

// The resolved path of the first spelling that exists, or NULL. `named` gets it with its links in place.
static const char *locate(Arena *arena, const char *folder, const char *uri, Spelling *found, const char **named) {
    const char *decoded = kiln_uri_decode(uri, arena);
    const char *spellings[] = {decoded, uri, with_forward_slashes(arena, decoded), with_forward_slashes(arena, uri)};
    for (size_t i = 0; !arena->failed && i < 2 * KILN_COUNT_OF(spellings); i++) {
        const char *name = spellings[i % KILN_COUNT_OF(spellings)];
        const char *path = !name || *name == '/'          ? name
                           : i < KILN_COUNT_OF(spellings) ? kiln_path_join(arena, folder, name)
                                                          : kiln_path_find_any_case(arena, folder, name);
        *named = path;
        if (path && (path = kiln_path_resolve(arena, path))) {
            *found = i >= KILN_COUNT_OF(spellings) ? SPELLING_OTHER_CASE
                     : i % 2                       ? SPELLING_UNESCAPED
                     : i                           ? SPELLING_BACKSLASHES
                                                   : SPELLING_RIGHT;
            return path;
        }
    }
    return NULL;
}

static Reach reach_of(Arena *arena, const Loader *loader, const char *path) {
    const char *folder = kiln_path_resolve(arena, loader->folder);
    const char *root = loader->settings->root ? kiln_path_resolve(arena, loader->settings->root) : NULL;
    if ((folder && kiln_path_is_below(path, folder)) || (root && kiln_path_is_below(path, root))) {
        return REACH_ANY;
    }
    const char *parent = folder ? kiln_path_folder(arena, folder) : NULL;
    return parent && kiln_path_is_below(path, parent) ? REACH_NEIGHBOUR : REACH_NONE;
}

static void examine_spelling(Report *report, const char *uri, Place place, Spelling spelling) {
    if (spelling == SPELLING_BACKSLASHES) {
        kiln_find(report, CODE_NOT_PORTABLE, place, "\"%s\" has backslashes for slashes", uri);
    } else if (spelling != SPELLING_RIGHT) {
        kiln_find(report, CODE_URI_WRONG, place, "\"%s\" names a file only if %s", uri,
                  spelling == SPELLING_UNESCAPED ? "it is not percent-decoded"
                                                 : "letter case and Unicode normalisation are ignored");
    }
}

static bool read_from_disk(Loader *loader, Arena *arena, const char *uri, Place place, Bytes *bytes) {
    Spelling spelling = SPELLING_RIGHT;
    const char *named = NULL;
    const char *path = locate(arena, loader->folder, uri, &spelling, &named);
    const Reach reach = path ? reach_of(arena, loader, path) : REACH_NONE;
    Failure failure = {0};
    if (arena->failed) {
        return false;
    }
    if (!path) {
        return kiln_diagnose(loader->report, CODE_RESOURCE_MISSING, place, "there is no file \"%s\"", uri);
    }
    if (reach == REACH_NONE) {
        const char *root = kiln_path_folder(arena, path);
        return root &&
               kiln_diagnose(loader->report, CODE_URI_REFUSED, place,
                             "\"%s\" leads outside the parent of the model's folder; --root %s allows it", uri, root);
    }
    if (!kiln_file_read(&loader->document->storage->files, path, bytes, &failure)) {
        return !failure.out_of_memory && kiln_diagnose(loader->report, CODE_FILE_UNREADABLE, place,
                                                       "\"%s\" cannot be read: %s", uri, failure.cause);
    }
    if (reach == REACH_NEIGHBOUR && !kiln_text_ends_folded(path, ".bin") && !kiln_is_lfs_pointer(*bytes) &&
        kiln_image_format(*bytes) == IMAGE_FORMAT_UNKNOWN && !kiln_foreign_image_name(*bytes)) {
        return kiln_diagnose(loader->report, CODE_URI_REFUSED, place,
                             "\"%s\" is outside the model's folder, and is neither a .bin nor an image", uri);
    }
    examine_spelling(loader->report, uri, place, spelling);
    // Ninja cancels ".." against the name before it, which is wrong after a link.
    kiln_dependency_log_read(loader->work->dependency_log, uri, strstr(named, "../") ? path : named, spelling, *bytes);
    return true;
}

static bool ask_caller(const kiln_read_options *options, const char *uri, Bytes *bytes) {
    const void *data = NULL;
    size_t size = 0;
    const bool found = options->resources && options->resources(options->user, uri, &data, &size) && (data || !size);
    *bytes = (Bytes){data, size};
    return found;
}

static bool read_from_caller(Loader *loader, Arena *arena, const char *uri, Place place, Bytes *bytes) {
    const kiln_read_options *settings = loader->settings;
    const char *name = kiln_uri_decode(uri, arena);
    if (!name) {
        return false;
    }
    if (!ask_caller(settings, name, bytes) && (strcmp(name, uri) == 0 || !ask_caller(settings, uri, bytes))) {
        return kiln_diagnose(loader->report, CODE_RESOURCE_MISSING, place, "no resource was given for \"%s\"", uri);
    }
    bytes->data = KILN_COPY(kiln_document_arena(loader->document), uint8_t, bytes->data, bytes->size);
    return bytes->data;
}

bool kiln_read_resource(Loader *loader, const char *uri, Place place, Bytes *bytes) {
    place.below = "/uri";
    if (kiln_uri_is_url(uri)) {
        return kiln_diagnose(loader->report, CODE_URI_REFUSED, place, "\"%s\" is a URL, and kiln reads only files",
                             uri);
    }
    Arena arena = {0};
    const bool ok = (loader->folder ? read_from_disk : read_from_caller)(loader, &arena, uri, place, bytes);
    kiln_arena_free(&arena);
    if (ok && kiln_is_lfs_pointer(*bytes)) {
        return kiln_diagnose(loader->report, CODE_LFS_POINTER, place, "\"%s\" is a Git LFS pointer, not the data", uri);
    }
    return ok;
}
