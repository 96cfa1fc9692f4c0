// Paths as a project's rules see them.
#include "base/text.h"
#include "options/project.h"

#include <stdio.h>

// Past slashes and "./".
static const char *name_at(const char *path) {
    while (*path == '/' || (*path == '.' && (path[1] == '/' || !path[1]))) {
        path++;
    }
    return path;
}

static const char *next_name(const char *path) {
    return name_at(path + strcspn(path, "/"));
}

static bool is_name(const char *path, const char *name) {
    const size_t length = strcspn(path, "/");
    return length == strcspn(name, "/") && strncmp(path, name, length) == 0;
}

static bool name_matches(const char *glob, const char *path) {
    char pattern[1024];
    char name[1024];
    snprintf(pattern, sizeof pattern, "%.*s", (int)strcspn(glob, "/"), glob);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
    return kiln_glob_matches(pattern, name);
}

// Only the latest `**` is ever tried again, so no glob takes exponential time.
bool kiln_project_glob_matches(const char *glob, const char *path) {
    const char *after_stars = NULL;
    const char *retry = NULL;
    bool takes_the_rest = true;
    bool needs_more = false;
    for (glob = name_at(glob), path = name_at(path); *path;) {
        if (is_name(glob, "**")) {
            after_stars = glob = next_name(glob);
            retry = path;
            takes_the_rest = true;
            needs_more = false;
        } else if (!*glob && takes_the_rest) {
            return true;
        } else if (*glob && name_matches(glob, path)) {
            needs_more = glob[strcspn(glob, "/")] == '/';
            takes_the_rest = needs_more || is_name(glob, path);
            glob = next_name(glob);
            path = next_name(path);
        } else if (after_stars) {
            glob = after_stars;
            path = retry = next_name(retry);
        } else {
            return false;
        }
    }
    return !*glob && !needs_more;
}

// Each name follows a slash, and the root is empty.
static void append_names(char *absolute, const char *path) {
    size_t length = strlen(absolute);
    for (path = name_at(path); *path; path = next_name(path)) {
        if (is_name(path, "..")) {
            length = length ? (size_t)(strrchr(absolute, '/') - absolute) : 0;
        } else {
            const size_t name_length = strcspn(path, "/");
            absolute[length] = '/';
            memcpy(absolute + length + 1, path, name_length);
            length += name_length + 1;
        }
        absolute[length] = '\0';
    }
}

static const char *absolute_path(Arena *arena, const char *path) {
    const char *current = *path == '/' ? "" : kiln_path_resolve(arena, ".");
    char *absolute = current ? KILN_ZEROED(arena, char, strlen(current) + strlen(path) + 2) : NULL;
    if (absolute) {
        append_names(absolute, current);
        append_names(absolute, path);
    }
    return absolute;
}

const char *kiln_project_path_from(Arena *arena, const char *folder, const char *path) {
    const char *from = absolute_path(arena, folder);
    const char *to = absolute_path(arena, path);
    if (!from || !to) {
        return NULL;
    }
    for (from = name_at(from), to = name_at(to); *from && is_name(from, to); from = next_name(from)) {
        to = next_name(to);
    }
    for (; to && *from; from = next_name(from)) {
        to = kiln_arena_format(arena, "../%s", to);
    }
    return to;
}
