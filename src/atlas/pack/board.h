// The cells of the atlas that are taken.
#pragma once

#include "atlas/pack/raster.h"

// Level k has a bit for each cell, set where a run of 2^k cells that starts there would meet something.
typedef struct Board {
    uint32_t width;
    uint32_t height;
    uint32_t levels;      // those still kept up to date
    uint32_t words;       // in a row, with one to spare
    uint32_t group_shift; // a group is 2^shift words, so that a row has at most 64
    uint64_t *blocked;    // by level, row and word
    uint64_t *open;       // by level and row: a bit for each group that may have a clear bit
    SimdLevel simd;
} Board;

// Part of a run, as long as the runs of some level.
typedef struct BoardProbe {
    uint32_t word; // where it starts in `blocked`, with the stencil at the origin
    uint32_t bit;
} BoardProbe;

enum {
    KILN_KEY_PROBES = 3
};

// A turned raster, ready to be tried on one board. kiln_heap_free(probes.items) releases it.
typedef struct ChartStencil {
    uint32_t width;
    uint32_t height;
    uint32_t step;
    Run keys[KILN_KEY_PROBES]; // the longest in each third of the rows
    KILN_ARRAY(BoardProbe) probes;
} ChartStencil;

// Check the arena, then clear the board, before use.
Board kiln_board_create(Arena *arena, uint32_t width, uint32_t height, SimdLevel simd);
void kiln_board_clear(Board *board);
// Saves work once runs will seldom be longer than this. Stencils that were cut before must be cut again.
void kiln_board_expect(Board *board, double longest_run);
void kiln_board_take(Board *board, const ChartRaster *raster, PackSpot spot);

// False when memory runs out.
bool kiln_chart_stencil_cut(ChartStencil *stencil, const Board *board, const ChartRaster *raster, uint32_t turns,
                            uint32_t step);

// Tries every `stride`th row from `spot->y` to `last_row`, and moves the spot to the first place where the stencil
// fits. The stencil must be within the board at all those rows. Its probes are reordered, which changes no result.
bool kiln_board_find(const Board *board, ChartStencil *stencil, uint32_t last_row, uint32_t stride, PackSpot *spot);
