// After the kernel's Documentation/admin-guide/cgroup-v2.rst, and proc(5).
#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATH_SIZE = 4096
};

typedef enum Hierarchy {
    HIERARCHY_UNIFIED,
    HIERARCHY_MEMORY,
    HIERARCHY_CPU,
    HIERARCHY_COUNT,
} Hierarchy;

typedef struct Search {
    const char *root;
    char groups[HIERARCHY_COUNT][PATH_SIZE]; // empty where the process is in none
    CgroupLimits limits;
} Search;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_SIZE];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_SIZE ? fopen(path, "re") : NULL;
}

// 0 for "max", for -1, and for what is absent.
static uint64_t read_number(const char *folder, const char *name, bool second) {
    char line[64];
    FILE *file = open_in(folder, name);
    const char *word = file ? fgets(line, sizeof line, file) : NULL;
    if (file) {
        fclose(file);
    }
    if (word && second) {
        word += strcspn(word, " ");
        word += strspn(word, " ");
    }
    return word && *word != '-' ? strtoull(word, NULL, 10) : 0;
}

static void lower(uint64_t *limit, uint64_t value) {
    *limit = value ? KILN_MIN(*limit, value) : *limit;
}

static void read_group(Hierarchy hierarchy, const char *folder, CgroupLimits *limits) {
    const bool is_unified = hierarchy == HIERARCHY_UNIFIED;
    if (is_unified) {
        lower(&limits->memory, read_number(folder, "memory.max", false));
        lower(&limits->memory, read_number(folder, "memory.high", false));
    } else if (hierarchy == HIERARCHY_MEMORY) {
        lower(&limits->memory, read_number(folder, "memory.limit_in_bytes", false));
        return;
    }
    const uint64_t quota = read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    const uint64_t period = quota ? read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_period_us", is_unified) : 0;
    lower(&limits->processors, period ? (quota - 1) / period + 1 : 0);
}

static bool is_listed(const char *list, const char *word) {
    for (; *list; list += strspn(list, ",")) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0) {
            return true;
        }
        list += length;
    }
    return false;
}

// Version 2 has no list of controllers.
static bool serves(const char *controllers, Hierarchy hierarchy) {
    return hierarchy == HIERARCHY_UNIFIED ? !*controllers
                                          : is_listed(controllers, hierarchy == HIERARCHY_MEMORY ? "memory" : "cpu");
}

// Such as "4:cpu,cpuacct:/jobs/17".
static void read_membership(Search *search, char *line) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    for (Hierarchy hierarchy = 0; line && hierarchy < HIERARCHY_COUNT; hierarchy++) {
        if (serves(controllers, hierarchy)) {
            snprintf(search->groups[hierarchy], PATH_SIZE, "%s", line);
        }
    }
}

// A mount shows the groups from `top` down: in a container, that is often not all of them.
static void read_ancestors(Search *search, Hierarchy hierarchy, const char *top, const char *mount_point) {
    const char *group = search->groups[hierarchy];
    const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (!*group || strncmp(group, top, hidden) != 0 || (group[hidden] && group[hidden] != '/')) {
        return;
    }
    char folder[PATH_SIZE];
    const char *below = strcmp(group, "/") == 0 ? "" : group + hidden;
    if (snprintf(folder, sizeof folder, "%s%s%s", search->root, mount_point, below) >= PATH_SIZE) {
        return;
    }
    char *shown = folder + strlen(folder) - strlen(below);
    for (char *end = shown + strlen(shown); end; end = strrchr(shown, '/')) {
        *end = '\0';
        read_group(hierarchy, folder, &search->limits);
    }
}

// Spaces and backslashes are written as three octal digits.
static const char *unescape(char *path) {
    char *out = path;
    for (const char *at = path; *at; out++) {
        const bool is_escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *out = (char)(is_escape ? (at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0') : *at);
        at += is_escape ? 4 : 1;
    }
    *out = '\0';
    return path;
}

// Such as "35 26 0:30 /top /sys/fs/cgroup/memory rw shared:9 - cgroup cgroup rw,memory".
static void read_mount(Search *search, char *line) {
    const char *type = strstr(line, " - cgroup");
    char *fields[5];
    for (size_t i = 0; i < KILN_COUNT_OF(fields); i++) {
        fields[i] = strsep(&line, " ");
    }
    if (!type || !line || line > type) {
        return;
    }
    const char *controllers = strstr(type, " - cgroup2 ") == type ? "" : strrchr(type, ' ') + 1;
    const char *top = unescape(fields[3]);
    const char *mount_point = unescape(fields[4]);
    for (Hierarchy hierarchy = 0; hierarchy < HIERARCHY_COUNT; hierarchy++) {
        if (serves(controllers, hierarchy)) {
            read_ancestors(search, hierarchy, top, mount_point);
        }
    }
}

static void read_lines(Search *search, const char *name, void (*read_line)(Search *, char *)) {
    FILE *file = open_in(search->root, name);
    if (!file) {
        return;
    }
    char line[PATH_SIZE];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        read_line(search, line);
    }
    fclose(file);
}

CgroupLimits kiln_cgroup_limits(const char *root) {
    Search search = {root, .limits = {UINT64_MAX, UINT64_MAX}};
    read_lines(&search, "proc/self/cgroup", read_membership);
    read_lines(&search, "proc/self/mountinfo", read_mount);
    return search.limits;
}
