// kiln.json: a project's inputs, output, defaults and rules.
#pragma once

#include "request.h"

typedef struct Rule {
    kiln_strings globs;
    Layer options;
    bool decides_exclusion;
    bool excludes;
} Rule;

// Its paths are as the current folder sees them.
struct Project {
    const char *path;
    kiln_strings inputs;
    Layer defaults; // with the output
    Rule *rules;
    size_t rule_count;
    kiln_strings texts; // all that it owns
    Fault fault;
};

// Reads no file, and prints only if memory runs out. `path` must outlive the project: it names the file, and says where
// its paths start. On failure `fault` has the place and the cause. Free the project whatever the result.
bool parse_project(const char *path, const void *bytes, size_t size, Project *project);
void free_project(Project *project);

// Both have forward slashes. `*`, `?` and `[a-c]` stay within a name, and `**` is any number of folders. A glob that
// ends in a plain name also matches all that is in a folder of that name.
bool path_matches(const char *glob, const char *path);
// The way from a folder to a path, by their spelling alone. The caller frees it. NULL on failure.
char *path_from(const char *folder, const char *path);

// Gives a request of `kiln bake` its project, if it is to have one. Prints the fault when it returns false.
bool load_project(Request *request);
kiln_status bake_project(kiln_context *context, const Request *request, kiln_report *report);
