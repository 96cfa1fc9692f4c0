// Images that are a grid of unrelated pictures.
#pragma once

#include "image/mips.h"

typedef struct FrameGrid {
    uint32_t columns;
    uint32_t rows;
} FrameGrid;

// Cells are counted along the rows from the top left. `picture` has the cell's size.
void kiln_grid_put(const Bitmap *image, FrameGrid grid, uint32_t cell, const Bitmap *picture);

// As kiln_mips_build, but each cell is filtered alone for as long as it has a texel of its own.
bool kiln_grid_mips_build(Pool *pool, Arena *arena, const Bitmap *source, FrameGrid grid, const MipSettings *settings,
                          MipChain *chain);
