// One attempt to place all the pieces at a given density: each in turn goes as low as it can.
#pragma once

#include "atlas/pack/board.h"

typedef struct Packing {
    Grid grid;
    const Piece *pieces; // largest first
    uint32_t piece_count;
    uint32_t effort;
} Packing;

// Its memory serves one attempt after another.
typedef struct Layout {
    double density; // in texels a metre
    // The rows used, over those of the square. The board is taller than the square, so that a failure says by how much.
    double height;
    bool out_of_memory;
    Spot *spots; // for each piece
    Board board;
    Raster raster;
    Stencil stencils[4];
    struct Resume *resumes;
} Layout;

// Check the arena before use.
Layout kiln_layout_create(Arena *arena, const Packing *packing);
void kiln_layout_free(Layout *layout);

// Reads `density`, and sets `height`, `spots` and `out_of_memory`.
void kiln_layout_try(Layout *layout, const Packing *packing);
