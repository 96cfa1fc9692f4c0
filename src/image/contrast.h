// How much an image varies round each place, at each scale.
#pragma once

#include "image/mips.h"

enum {
    KILN_CONTRAST_LEVELS = 7,
    KILN_CONTRAST_SIDE = 1 << (KILN_CONTRAST_LEVELS - 1),
};

// Square grids, each with half the side of the one before. A cell holds the widest range of any channel within it and
// its eight neighbours.
typedef struct ContrastMap {
    uint8_t cells[KILN_CONTRAST_SIDE * KILN_CONTRAST_SIDE * 4 / 3];
} ContrastMap;

// NULL when memory runs out.
const ContrastMap *kiln_contrast_map(const Bitmap *bitmap, Arena *arena);

// At least the widest range of any channel within `radius` of a place, both in UV units.
uint8_t kiln_contrast_at(const ContrastMap *map, const float uv[2], float radius, EdgeMode edge_x, EdgeMode edge_y);
