#include "base/path.h"

#include "base/text.h"
#include "os/file.h"

#include <stdlib.h>
#include <string.h>

const char *kiln_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *kiln_path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? kiln_arena_text(arena, path, (size_t)KILN_MAX(slash - path, 1)) : kiln_arena_text(arena, ".", 1);
}

char *kiln_path_join(Arena *arena, const char *folder, const char *name) {
    const size_t length = strlen(folder);
    return kiln_arena_format(arena, "%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "", name);
}

char *kiln_path_without_suffix(Arena *arena, const char *path) {
    const char *name = kiln_path_name(path);
    const char *dot = strrchr(name, '.');
    return kiln_arena_text(arena, path, dot && dot != name ? (size_t)(dot - path) : strlen(path));
}

char *kiln_path_resolve(Arena *arena, const char *path) {
    Failure failure = {0};
    char *resolved = kiln_real_path(path, &failure);
    arena->failed |= failure.out_of_memory;
    char *kept = resolved ? kiln_arena_text(arena, resolved, strlen(resolved)) : NULL;
    kiln_libc_free(resolved);
    return kept;
}

bool kiln_path_is_below(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || strcmp(folder, "/") == 0);
}

// Absolute, and free of "." and "..". Each part ends in a slash.
static char *normal_folder(Arena *arena, const char *path, bool follows_links) {
    const char *start = *path == '/' ? "/" : kiln_path_resolve(arena, ".");
    char *folder = start ? kiln_path_join(arena, start, "") : NULL;
    for (const char *part = path + strspn(path, "/"); folder && *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length == 2 && kiln_text_starts(part, "..")) {
            folder[KILN_MAX(strlen(folder) - 1, 1)] = '\0';
            strrchr(folder, '/')[1] = '\0';
        } else if (length != 1 || *part != '.') {
            folder = kiln_arena_format(arena, "%s%.*s/", folder, (int)length, part);
            const char *real = folder && follows_links ? kiln_path_resolve(arena, folder) : NULL;
            folder = real ? kiln_path_join(arena, real, "") : folder;
        }
        part += length;
    }
    return folder;
}

static char *route_between(Arena *arena, const char *from, const char *to) {
    if (!from || !to) {
        return NULL;
    }
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        common = from[i] == '/' ? i + 1 : common;
    }
    char *route = kiln_arena_format(arena, "%s", to + common);
    for (const char *at = from + common; route && *at; at++) {
        route = *at == '/' ? kiln_arena_format(arena, "../%s", route) : route;
    }
    return route;
}

char *kiln_path_between(Arena *arena, const char *from, const char *to) {
    char *route = route_between(arena, normal_folder(arena, from, false), normal_folder(arena, to, false));
    const char *joined = route ? kiln_path_join(arena, from, route) : NULL;
    const char *reached = joined ? normal_folder(arena, joined, true) : NULL;
    const char *goal = normal_folder(arena, to, true);
    return reached && goal && strcmp(reached, goal) == 0 ? route
                                                         : route_between(arena, normal_folder(arena, from, true), goal);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef struct NameCollector {
    Arena *arena;
    PathList *names;
} NameCollector;

static bool collect_name(void *context, const char *name) {
    const NameCollector *collector = context;
    const char *copy = kiln_arena_text(collector->arena, name, strlen(name));
    return copy && KILN_PUSH(*collector->names, copy);
}

bool kiln_folder_list(Arena *arena, const char *folder, PathList *names, Failure *failure) {
    FileHandle handle;
    if (!kiln_folder_open(folder, true, &handle, failure)) {
        return false;
    }
    const uint32_t first = names->count;
    const bool ok = kiln_folder_visit(handle, collect_name, &(NameCollector){arena, names}, failure);
    kiln_handle_close(handle);
    if (ok && names->count > first) {
        qsort(names->items + first, names->count - first, sizeof *names->items, compare_names);
    }
    return ok;
}
