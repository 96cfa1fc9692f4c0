// Removes the level files that an earlier bake left beside an output, since engines would draw them as its levels.
#pragma once

#include "api/level_files.h"
#include "base/report.h"
#include "gltf/document.h"

typedef struct EarlierLevels {
    Storage storage;
    const char *input; // may be NULL
    const char *output;
    struct EarlierLevel *files; // NULL when there are none
} EarlierLevels;

// Comes before the output is written, as the files that it replaces tell which images were theirs.
EarlierLevels kiln_earlier_levels_find(const char *input, const char *output);
// Comes after it was written as `file_count` files, level 0 included. Removes what kiln made for this output and is
// unchanged, and names the rest. False when memory runs out.
bool kiln_earlier_levels_remove(EarlierLevels *earlier, uint32_t file_count, Report *report);
void kiln_earlier_levels_free(EarlierLevels *earlier);
