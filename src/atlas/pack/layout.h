// One attempt to place all the pieces at a given density.
#pragma once

#include "atlas/pack/board.h"

// How much time is spent for a tighter layout.
typedef struct Effort {
    double finest_cell;    // in texels
    double fineness;       // scales the number of cells along a side
    uint32_t min_stride;   // in rows
    uint32_t stride_shift; // the stride grows with a piece's height, shifted by this
    double tolerance;      // the search ends when it is this near to the most that could fit
    uint32_t restarts;     // rounds with other turns, where a few pieces dominate
} Effort;

typedef struct Packing {
    TexelGrid grid;
    const PackPiece *pieces; // largest first
    uint32_t piece_count;
    Effort effort;
    SimdLevel simd;
} Packing;

// Its memory serves one attempt after another.
typedef struct AtlasLayout {
    double density; // in texels a metre
    // If not 0, seeds random quarter turns, and the attempt ends at the first piece that does not fit the square.
    uint32_t variation;
    uint32_t placed;
    // The rows used, over those of the square. The board is taller than the square, so that a failure says by how much.
    double height;
    bool out_of_memory;
    PackSpot *spots; // for each piece
    Board board;
    ChartRaster raster;
    ChartStencil stencils[4];
    uint32_t turn_count;
    struct Resume *resumes;
} AtlasLayout;

// Check the arena before use.
AtlasLayout kiln_layout_create(Arena *arena, const Packing *packing);
void kiln_layout_free(AtlasLayout *layout);

// Reads `density` and `variation`, and sets `placed`, `height`, `spots` and `out_of_memory`.
void kiln_layout_try(AtlasLayout *layout, const Packing *packing);
