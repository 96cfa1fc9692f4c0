// kiln.json: a project's inputs, output, defaults and rules.
#pragma once

#include "base/path.h"
#include "options/layers.h"

typedef struct Rule {
    PathList globs;
    Layer options;
    bool decides_exclusion;
    bool excludes;
} Rule;

// Zero is no project. Its paths are as the current folder sees them.
typedef struct Project {
    const char *path;
    const char *folder; // where its paths and globs start: empty, or ending in a slash
    PathList inputs;
    Layer defaults; // with the output
    Rule *rules;
    size_t rule_count;
} Project;

// Texts go into the arena. Free the project whatever the result.
bool kiln_project_read(const char *path, Arena *arena, Report *report, Project *project);
// The same for bytes that stand for the file at `path`.
bool kiln_project_parse(const char *path, Bytes bytes, Arena *arena, Report *report, Project *project);
void kiln_project_free(Project *project);

// Both have forward slashes. `*`, `?` and `[a-c]` stay within a name, and `**` is any number of folders. A glob that
// ends in a plain name also matches all that is in a folder of that name.
bool kiln_project_glob_matches(const char *glob, const char *path);
// The way from a folder to a path, by their spelling alone. NULL on failure.
const char *kiln_project_path_from(Arena *arena, const char *folder, const char *path);
