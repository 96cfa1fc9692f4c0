// What a file records about a LOD chain: its levels and its switch points.
#pragma once

#include "options/settings.h"

// One level of a chain, as it is recorded in the file.
typedef struct Rung {
    uint32_t asked; // 0 for level 0, then counting the ratios that were asked for
    size_t triangles;
    double error; // in metres
} Rung;

typedef struct Ladder {
    Rung rungs[KILN_MAX_LEVELS + 1];
    uint32_t count;
    double size; // in metres
} Ladder;

// Both are new references.
json_t *kiln_ladder_coverage(const Ladder *ladder, const kiln_bake_options *settings);
json_t *kiln_ladder_note(const Ladder *ladder, uint32_t rung);
