// Keeps the taken cells as bits, so that one word tests 64 positions of a run.
#include "atlas/pack/scan.h"

#include <assert.h>
#include <string.h>

enum {
    LEVELS = 8,
    SCATTER = 8, // probes are listed in this many sweeps over the runs, so that a miss shows early
};

Board kiln_board_create(Arena *arena, uint32_t width, uint32_t height, SimdLevel simd) {
    Board board = {.simd = simd, .width = width, .height = height, .words = (width + 63) / 64 + 1};
    while (board.words - 1 > 64U << board.group_shift) {
        board.group_shift++;
    }
    board.blocked = KILN_ALLOC(arena, uint64_t, (size_t)LEVELS * height * board.words + KILN_SCAN_OVERRUN);
    board.open = KILN_ALLOC(arena, uint64_t, (size_t)LEVELS * height);
    return board;
}

void kiln_board_clear(Board *board) {
    const size_t lines = (size_t)LEVELS * board->height;
    memset(board->blocked, 0, (lines * board->words + KILN_SCAN_OVERRUN) * sizeof(uint64_t));
    memset(board->open, 0xFF, lines * sizeof(uint64_t));
    board->levels = LEVELS;
    for (uint32_t level = 0; level < LEVELS; level++) {
        const uint32_t length = 1U << level, first = board->width >= length ? board->width - length + 1 : 0;
        for (size_t line = (size_t)level * board->height; line < (size_t)(level + 1) * board->height; line++) {
            kiln_set_bits(board->blocked + line * board->words, first, 64 * board->words - 1);
        }
    }
}

void kiln_board_expect(Board *board, double longest_run) {
    while (board->levels > 1 && (1U << (board->levels - 1)) > longest_run) {
        board->levels--;
    }
}

// A bit for each group about these words that has no clear bit.
static uint64_t full_groups(const Board *board, const uint64_t *row, uint32_t first_word, uint32_t last_word) {
    const uint32_t shift = board->group_shift;
    uint64_t full = 0;
    for (uint32_t group = first_word >> shift; group <= last_word >> shift; group++) {
        uint64_t all = UINT64_MAX;
        for (uint32_t word = group << shift; word < KILN_MIN((group + 1) << shift, board->words); word++) {
            all &= row[word];
        }
        full |= (uint64_t)(all == UINT64_MAX) << group;
    }
    return full;
}

static void take_run(const Board *board, uint32_t y, uint32_t start, uint32_t last) {
    assert(y < board->height && start <= last && last < board->width);
    const uint32_t last_word = last / 64;
    const uint64_t last_mask = UINT64_MAX >> (63 - last % 64);
    for (uint32_t level = 0; level < board->levels; level++) {
        const size_t line = (size_t)level * board->height + y;
        const uint32_t back = (1U << level) - 1, first = start > back ? start - back : 0;
        uint64_t *row = board->blocked + line * board->words, full = 0, mask = UINT64_MAX << (first % 64);
        for (uint32_t word = first / 64; word < last_word; word++, mask = UINT64_MAX) {
            row[word] |= mask;
            full |= (uint64_t)(row[word] == UINT64_MAX) << (word % 64);
        }
        row[last_word] |= mask & last_mask;
        full |= (uint64_t)(row[last_word] == UINT64_MAX) << (last_word % 64);
        board->open[line] &= ~(board->group_shift ? full_groups(board, row, first / 64, last_word) : full);
    }
}

void kiln_board_take(Board *board, const ChartRaster *raster, PackSpot spot) {
    const Runs *runs = &raster->lines[spot.turns % 2];
    for (uint32_t i = 0; i < runs->count; i++) {
        const Run run = kiln_chart_raster_turn(raster, runs->items[i], spot.turns);
        take_run(board, spot.y + run.row, spot.x + run.start, spot.x + run.start + run.length - 1);
    }
}

bool kiln_chart_stencil_cut(ChartStencil *stencil, const Board *board, const ChartRaster *raster, uint32_t turns,
                            uint32_t step) {
    assert(turns < 4 && (step == 1 || step == 2));
    const Runs *runs = &raster->lines[turns % 2];
    const uint32_t height = raster->cells[1 - turns % 2];
    *stencil = (ChartStencil){raster->cells[turns % 2], height, step, .probes = stencil->probes};
    stencil->probes.count = 0;
    if (!KILN_RESERVE(stencil->probes, 2 * (size_t)runs->count + (raster->area >> (board->levels - 1)))) {
        return false;
    }
    BoardProbe *next = stencil->probes.items;
    for (uint32_t sweep = 0; sweep < SCATTER; sweep++) {
        for (uint32_t i = sweep * 5 % SCATTER; i < runs->count; i += SCATTER) {
            const Run run = kiln_chart_raster_turn(raster, runs->items[i], turns);
            const uint32_t level = kiln_board_level(board, run), last = run.start + run.length - (1U << level);
            for (uint32_t start = run.start; start < last; start += 1U << level) {
                *next++ = kiln_board_probe(board, level, run.row, start);
            }
            *next++ = kiln_board_probe(board, level, run.row, last);
            Run *key = &stencil->keys[(3 * run.row >= height) + (3 * run.row >= 2 * height)];
            if (run.length > key->length) {
                *key = run;
            }
        }
    }
    stencil->probes.count = (uint32_t)(next - stencil->probes.items);
    for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
        stencil->keys[k] =
            stencil->keys[k].length ? stencil->keys[k] : kiln_chart_raster_turn(raster, runs->items[0], turns);
    }
    return true;
}

bool kiln_board_find(const Board *board, ChartStencil *stencil, uint32_t last_row, uint32_t stride, PackSpot *spot) {
    assert(stencil->width <= board->width && last_row + stencil->height <= board->height && stride > 0);
#ifdef __x86_64__
    if (board->simd == SIMD_AVX2) {
        return kiln_board_scan_avx2(board, stencil, last_row, stride, spot);
    }
#endif
    return kiln_board_scan_baseline(board, stencil, last_row, stride, spot);
}
