// The kernel behind kiln_board_find, and what it shares with the rest of the board.
#pragma once

#include "atlas/pack/board.h"

enum {
    KILN_SCAN_OVERRUN = 4 // words past the last row that a scan may read
};

static inline uint32_t kiln_board_level(const Board *board, Run run) {
    return KILN_MIN(31 - (uint32_t)__builtin_clz(run.length), board->levels - 1);
}

static inline BoardProbe kiln_board_probe(const Board *board, uint32_t level, uint32_t row, uint32_t start) {
    return (BoardProbe){(level * board->height + row) * board->words + start / 64, start % 64};
}

bool kiln_board_scan_baseline(const Board *board, ChartStencil *stencil, uint32_t last_row, uint32_t stride,
                              PackSpot *spot);
bool kiln_board_scan_avx2(const Board *board, ChartStencil *stencil, uint32_t last_row, uint32_t stride,
                          PackSpot *spot);
