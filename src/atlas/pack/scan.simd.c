// Tests a chart at 64 positions of a row for each word, by shifting the board's bits under each of its runs.
#include "atlas/pack/scan.h"

#include "base/simd.h"

#include <assert.h>
#include <string.h>

enum {
    WORDS = KILN_LANES / 2
};

// A bit for each of so many neighbouring positions in a row.
typedef uint64_t Positions __attribute__((vector_size(WORDS * 8)));

// The tests that rule out most of the board.
typedef struct Prefilter {
    const uint64_t *open[KILN_KEY_PROBES];
    uint32_t first_group[KILN_KEY_PROBES];
    BoardProbe probes[KILN_KEY_PROBES][2]; // both ends of each key
} Prefilter;

KILN_INLINE bool any(Positions positions) {
    return vec_mask_bits((VecI)positions == 0) != (1U << KILN_LANES) - 1;
}

// `origin` is the first of the words, in the stencil's first row.
KILN_INLINE Positions blocked_for(const uint64_t *origin, BoardProbe probe) {
    Positions low, high;
    memcpy(&low, origin + probe.word, sizeof low);
    memcpy(&high, origin + probe.word + 1, sizeof high);
    return low >> probe.bit | (high + high) << (63 - probe.bit);
}

// The `wanted` positions where every probe is clear. A probe that ends the search is tried sooner next time.
KILN_INLINE bool narrow(const uint64_t *origin, const Prefilter *filter, ChartStencil *stencil, Positions *wanted) {
    for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
        *wanted &= ~(blocked_for(origin, filter->probes[k][0]) | blocked_for(origin, filter->probes[k][1]));
    }
    if (!any(*wanted)) {
        return false;
    }
    BoardProbe *probes = stencil->probes.items;
    for (uint32_t i = 0, count = stencil->probes.count; i < count; i++) {
        const BoardProbe probe = probes[i];
        *wanted &= ~blocked_for(origin, probe);
        if (!any(*wanted)) {
            probes[i] = probes[i / 4];
            probes[i / 4] = probe;
            return false;
        }
    }
    return true;
}

KILN_INLINE Prefilter prefilter_for(const Board *board, const ChartStencil *stencil) {
    Prefilter filter;
    for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
        const Run run = stencil->keys[k];
        const uint32_t level = kiln_board_level(board, run);
        filter.open[k] = board->open + (size_t)level * board->height + run.row;
        filter.first_group[k] = run.start / 64 >> board->group_shift;
        filter.probes[k][0] = kiln_board_probe(board, level, run.row, run.start);
        filter.probes[k][1] = kiln_board_probe(board, level, run.row, run.start + run.length - (1U << level));
    }
    return filter;
}

KILN_INLINE uint32_t first_position(Positions positions) {
    uint64_t words[WORDS];
    memcpy(words, &positions, sizeof words);
    uint32_t word = 0;
    while (word + 1 < WORDS && !words[word]) {
        word++;
    }
    return 64 * word + (uint32_t)__builtin_ctzll(words[word]);
}

bool KILN_SIMD_NAME(kiln_board_scan)(const Board *board, ChartStencil *stencil, uint32_t last_row, uint32_t stride,
                                     PackSpot *spot) {
    const uint32_t last_x = board->width - stencil->width, last_word = last_x / 64, shift = board->group_shift;
    const uint64_t all_groups = UINT64_MAX >> (63 - (last_word >> shift));
    const uint64_t groups_at_once = ((uint64_t)1 << KILN_MAX(WORDS >> shift, 1)) - 1;
    const Prefilter filter = prefilter_for(board, stencil);
    // The positions allowed in the words about the last, which is at WORDS.
    uint64_t allowed[2 * WORDS] = {0};
    for (size_t i = 0; i <= WORDS; i++) {
        allowed[i] = stencil->step == 2 ? 0x5555555555555555U : UINT64_MAX;
    }
    allowed[WORDS] &= UINT64_MAX >> (63 - last_x % 64);
    for (uint32_t y = spot->y; y <= last_row; y += stride) {
        uint64_t groups = all_groups;
        for (size_t k = 0; k < KILN_KEY_PROBES; k++) {
            const uint64_t open = filter.open[k][y] >> filter.first_group[k];
            groups &= open | open >> 1;
        }
        while (groups) {
            const uint32_t group = (uint32_t)__builtin_ctzll(groups);
            groups &= ~(groups_at_once << group);
            for (uint32_t word = group << shift; word < (group + 1) << shift && word <= last_word; word += WORDS) {
                Positions fits;
                memcpy(&fits, allowed + WORDS - KILN_MIN(last_word - word, WORDS), sizeof fits);
                if (narrow(board->blocked + (size_t)y * board->words + word, &filter, stencil, &fits)) {
                    spot->x = 64 * word + first_position(fits);
                    assert(spot->x <= last_x);
                    spot->y = y;
                    return true;
                }
            }
        }
    }
    return false;
}
