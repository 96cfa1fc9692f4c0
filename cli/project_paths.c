// Paths as a project's rules see them.
#include "project.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

// A name also matches the glob that spells it, since names often hold brackets.
static bool name_matches(const char *glob, const char *path) {
    char pattern[1024];
    char name[1024];
    snprintf(pattern, sizeof pattern, "%.*s", (int)strcspn(glob, "/"), glob);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
    return is_name(glob, path) || fnmatch(pattern, name, FNM_NOESCAPE) == 0;
}

// Only the latest `**` is ever tried again, so no glob takes exponential time.
bool path_matches(const char *glob, const char *path) {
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

static char *absolute_path(const char *path) {
    char current[PATH_MAX] = "";
    char *absolute =
        *path == '/' || getcwd(current, sizeof current) ? calloc(strlen(current) + strlen(path) + 2, 1) : NULL;
    if (absolute) {
        append_names(absolute, current);
        append_names(absolute, path);
    }
    return absolute;
}

static char *way_between(const char *from, const char *to) {
    for (from = name_at(from), to = name_at(to); *from && is_name(from, to); from = next_name(from)) {
        to = next_name(to);
    }
    const size_t size = strlen(from) * 3 + strlen(to) + 1;
    char *way = malloc(size);
    size_t length = 0;
    for (; way && *from; from = next_name(from)) {
        length += (size_t)snprintf(way + length, size - length, "../");
    }
    if (way) {
        snprintf(way + length, size - length, "%s", to);
    }
    return way;
}

char *path_from(const char *folder, const char *path) {
    char *from = absolute_path(folder);
    char *to = absolute_path(path);
    char *way = from && to ? way_between(from, to) : NULL;
    free(from);
    free(to);
    return way;
}
