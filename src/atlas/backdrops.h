// Finds the few surfaces that would take nearly the whole atlas, such as those of a sea or a sky dome.
#pragma once

#include "atlas/atlas.h"

typedef struct Backdrops {
    Reductions reductions; // none in an ordinary scene
    double area;           // of the whole scene once there are any, in square metres
} Backdrops;

// Whether triangles that get this fraction of an atlas have too few texels. The atlas's size is ignored, so that the
// same charts are reduced at every size. The limit is 512 texels for each in an atlas of 1024.
static inline bool kiln_is_starved(double fraction, double triangle_count) {
    return fraction * 2048 < triangle_count;
}

// `charts` has an item for each surface. Check the arena before use.
Backdrops kiln_find_backdrops(const AtlasInput *input, const Charts *charts, Arena *arena);
