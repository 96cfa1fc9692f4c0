#include "atlas/pack/board.h"

#include <string.h>

enum {
    LEVELS = 8,
    SCATTER = 8, // probes are listed in this many sweeps over the runs, so that a miss shows early
};

Board kiln_board_create(Arena *arena, uint32_t width, uint32_t height) {
    Board board = {.width = width, .height = height, .words = (width + 63) / 64 + 1};
    while (board.words - 1 > 64U << board.group_shift) {
        board.group_shift++;
    }
    board.blocked = KILN_ALLOC(arena, uint64_t, (size_t)LEVELS * height * board.words);
    board.open = KILN_ALLOC(arena, uint64_t, (size_t)LEVELS * height);
    return board;
}

void kiln_board_clear(Board *board) {
    const size_t lines = (size_t)LEVELS * board->height;
    memset(board->blocked, 0, lines * board->words * sizeof(uint64_t));
    memset(board->open, 0xFF, lines * sizeof(uint64_t));
    for (size_t line = 0; line < lines; line++) {
        const uint32_t length = 1U << (line / board->height);
        const uint32_t first = board->width >= length ? board->width - length + 1 : 0;
        kiln_set_bits(board->blocked + line * board->words, first, 64 * board->words - 1);
    }
}

static bool group_is_full(const Board *board, const uint64_t *row, uint32_t group) {
    uint64_t all = UINT64_MAX;
    const uint32_t end = KILN_MIN((group + 1) << board->group_shift, board->words);
    for (uint32_t word = group << board->group_shift; word < end; word++) {
        all &= row[word];
    }
    return all == UINT64_MAX;
}

static void take_run(Board *board, uint32_t y, uint32_t start, uint32_t last) {
    for (uint32_t level = 0; level < LEVELS; level++) {
        const size_t line = (size_t)level * board->height + y;
        const uint32_t back = (1U << level) - 1, first = start > back ? start - back : 0;
        uint64_t *row = board->blocked + line * board->words, full = 0, mask = UINT64_MAX << (first % 64);
        for (uint32_t word = first / 64; word <= last / 64; word++, mask = UINT64_MAX) {
            row[word] |= word == last / 64 ? mask & (UINT64_MAX >> (63 - last % 64)) : mask;
            const uint32_t group = word >> board->group_shift;
            full |= (uint64_t)(board->group_shift ? group_is_full(board, row, group) : row[word] == UINT64_MAX)
                    << group;
        }
        board->open[line] &= ~full;
    }
}

void kiln_board_take(Board *board, const Raster *raster, Spot spot) {
    const Runs *runs = &raster->lines[spot.turns % 2];
    for (uint32_t i = 0; i < runs->count; i++) {
        const Run run = kiln_raster_turn(raster, runs->items[i], spot.turns);
        take_run(board, spot.y + run.row, spot.x + run.start, spot.x + run.start + run.length - 1);
    }
}

static uint32_t level_of(Run run) {
    return KILN_MIN(31 - (uint32_t)__builtin_clz(run.length), LEVELS - 1U);
}

bool kiln_stencil_cut(Stencil *stencil, const Board *board, const Raster *raster, uint32_t turns, uint32_t step) {
    const Runs *runs = &raster->lines[turns % 2];
    stencil->width = raster->cells[turns % 2];
    stencil->height = raster->cells[1 - turns % 2];
    stencil->step = step;
    stencil->probes.count = 0;
    if (!KILN_RESERVE(stencil->probes, 2 * (size_t)runs->count + (raster->area >> (LEVELS - 1)) + 1)) {
        return false;
    }
    Run longest[KILN_KEY_PROBES] = {{0}};
    for (uint32_t sweep = 0; sweep < SCATTER; sweep++) {
        for (uint32_t i = sweep * 5 % SCATTER; i < runs->count; i += SCATTER) {
            const Run run = kiln_raster_turn(raster, runs->items[i], turns);
            const uint32_t level = level_of(run), line = level * board->height + run.row;
            const uint32_t last = run.start + run.length - (1U << level);
            for (uint32_t start = run.start; start < last; start += 1U << level) {
                KILN_APPEND(stencil->probes, (Probe){line, start});
            }
            KILN_APPEND(stencil->probes, (Probe){line, last});
            Run *key = &longest[(3 * run.row >= stencil->height) + (3 * run.row >= 2 * stencil->height)];
            *key = run.length > key->length ? run : *key;
        }
    }
    for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
        const Run run = longest[k];
        stencil->keys[k] =
            run.length ? (Probe){level_of(run) * board->height + run.row, run.start} : stencil->probes.items[0];
    }
    return true;
}

// The positions of a word that are blocked for a probe. `origin` is that word in the stencil's first row.
static inline uint64_t probe_word(const uint64_t *origin, size_t words, Probe probe) {
    const uint64_t *at = origin + probe.line * words + probe.start / 64;
    return at[0] >> (probe.start % 64) | at[1] << 1 << (63 - probe.start % 64);
}

// Those of the `wanted` positions where every probe is clear. A probe that ends the search is tried sooner next time.
static inline uint64_t fitting_positions(const uint64_t *origin, size_t words, Stencil *stencil, uint64_t wanted) {
    for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
        wanted &= ~probe_word(origin, words, stencil->keys[k]);
    }
    Probe *probes = stencil->probes.items;
    for (uint32_t i = 0; wanted && i < stencil->probes.count; i++) {
        const Probe probe = probes[i];
        wanted &= ~probe_word(origin, words, probe);
        if (!wanted) {
            probes[i] = probes[i / 4];
            probes[i / 4] = probe;
        }
    }
    return wanted;
}

bool kiln_board_find(const Board *board, Stencil *stencil, uint32_t last_row, uint32_t stride, Spot *spot) {
    const uint32_t last_x = board->width - stencil->width, last_word = last_x / 64, shift = board->group_shift;
    const uint64_t all_groups = UINT64_MAX >> (63 - (last_word >> shift));
    const uint64_t allowed = stencil->step == 2 ? 0x5555555555555555U : UINT64_MAX;
    const uint64_t allowed_last = allowed & (UINT64_MAX >> (63 - last_x % 64));
    for (uint32_t y = spot->y; y <= last_row; y += stride) {
        uint64_t groups = all_groups;
        for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
            const uint64_t open = board->open[stencil->keys[k].line + y] >> (stencil->keys[k].start / 64 >> shift);
            groups &= open | open >> 1;
        }
        for (; groups; groups &= groups - 1) {
            const uint32_t first = (uint32_t)__builtin_ctzll(groups) << shift;
            for (uint32_t word = first; word < first + (1U << shift) && word <= last_word; word++) {
                const uint64_t *origin = board->blocked + (size_t)y * board->words + word;
                const uint64_t fits =
                    fitting_positions(origin, board->words, stencil, word == last_word ? allowed_last : allowed);
                if (fits) {
                    spot->x = 64 * word + (uint32_t)__builtin_ctzll(fits);
                    spot->y = y;
                    return true;
                }
            }
        }
    }
    return false;
}
