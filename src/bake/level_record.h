// What a file records about a LOD chain: its levels and its switch points.
#pragma once

#include "options/settings.h"

// One level of a chain, as it is recorded in the file.
typedef struct LodLevel {
    uint32_t asked; // 0 for level 0, then counting the ratios that were asked for
    size_t triangles;
    double error; // in metres
} LodLevel;

typedef struct LodChain {
    LodLevel lod_levels[KILN_MAX_LEVELS + 1];
    uint32_t count;
    double size; // in metres
} LodChain;

// Both are new references.
json_t *kiln_lod_chain_coverage(const LodChain *chain, const kiln_bake_options *settings);
json_t *kiln_lod_chain_note(const LodChain *chain, uint32_t lod_level);
