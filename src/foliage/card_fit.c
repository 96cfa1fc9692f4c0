// A local search: takes out one card at a time, and puts back whichever card and size leaves the least difference from
// the crown's silhouettes. The difference is that of the coverage in blocks of pixels. Pixel by pixel, a sparse crown
// would be matched best by no leaves at all.
#include "foliage/card_fit.h"

#include "base/hash.h"

#include <assert.h>

enum {
    SCALES = 3,
    NEAR_TRIES = 12,
    FAR_TRIES = 4,
    NEIGHBOURHOOD = 16, // to either side in the list
    FEWEST_ROUNDS = 4,
    FEWEST_VISITS = 160,
};

// The last block is the whole view. Larger blocks weigh more, as a difference in them is seen from further away.
static const uint32_t BLOCK_SHIFTS[SCALES] = {2, 3, 16};
static const double SCALE_WEIGHTS[SCALES] = {1, 2, 8};

typedef struct View {
    uint16_t *layers;           // for each pixel, the chosen cards that cover it
    int32_t *surpluses[SCALES]; // for each block, the pixels covered beyond those of the crown
    double weights[SCALES];
} View;

typedef struct Search {
    const CardFit *fit;
    View views[KILN_OUTLINE_VIEWS];
    uint16_t (*blocks)[SCALES]; // for each pixel
    bool *is_chosen;
    double triangles;
    uint32_t roll;
} Search;

static void start_view(const Search *search, const Silhouette *crown, View *view, Arena *scratch) {
    const size_t pixels = (size_t)crown->shot.width * crown->shot.height;
    view->layers = KILN_ZEROED(scratch, uint16_t, pixels);
    for (size_t s = 0; s < SCALES; s++) {
        view->surpluses[s] = KILN_ZEROED(scratch, int32_t, search->blocks[pixels - 1][s] + 1U);
        for (size_t i = 0; view->surpluses[s] && i < pixels; i++) {
            view->surpluses[s][search->blocks[i][s]] -= crown->pixels[i] > 0;
        }
        const double area =
            s + 1 < SCALES ? 1U << 2 * BLOCK_SHIFTS[s] : KILN_MAX(crown->fraction, 0.05) * (double)pixels;
        view->weights[s] = crown->importance * SCALE_WEIGHTS[s] / area;
    }
}

static void start(Search *search, Arena *scratch) {
    const Outlines *outlines = search->fit->outlines;
    const uint32_t side = outlines->views[0].shot.width;
    assert(side <= 256);
    search->is_chosen = KILN_ZEROED(scratch, bool, search->fit->card_count);
    search->blocks = kiln_arena_alloc(scratch, (size_t)side * side, sizeof *search->blocks);
    for (uint32_t i = 0; search->blocks && i < side * side; i++) {
        for (size_t s = 0; s < SCALES; s++) {
            const uint32_t shift = BLOCK_SHIFTS[s];
            search->blocks[i][s] = (uint16_t)((i / side >> shift) * ((side >> shift) + 1) + (i % side >> shift));
        }
    }
    for (size_t v = 0; search->blocks && !scratch->failed && v < KILN_OUTLINE_VIEWS; v++) {
        start_view(search, &outlines->views[v], &search->views[v], scratch);
    }
}

// Adds a card with `sign` 1, or takes it out with -1. Returns the change in the sum of squared differences.
static double toggle(Search *search, FitChoice choice, int sign) {
    double change = 0;
    for (size_t v = 0; v < KILN_OUTLINE_VIEWS; v++) {
        const Footprints *footprints = &search->fit->footprints[choice.size][v];
        const View *view = &search->views[v];
        int64_t squares[SCALES] = {0};
        for (uint32_t i = footprints->starts[choice.card]; i < footprints->starts[choice.card + 1]; i++) {
            const uint16_t pixel = footprints->pixels[i];
            const bool flips = view->layers[pixel] == (sign < 0);
            view->layers[pixel] = (uint16_t)(view->layers[pixel] + sign);
            for (size_t s = 0; flips && s < SCALES; s++) {
                int32_t *surplus = &view->surpluses[s][search->blocks[pixel][s]];
                squares[s] += 2 * *surplus * sign + 1;
                *surplus += sign;
            }
        }
        for (size_t s = 0; s < SCALES; s++) {
            change += (double)squares[s] * view->weights[s];
        }
    }
    search->is_chosen[choice.card] = sign > 0;
    search->triangles += sign * (double)search->fit->cards[choice.card].triangles;
    return change;
}

static uint32_t random_below(Search *search, uint32_t limit) {
    assert(limit > 0);
    search->roll++;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): kiln_card_fit() asserts that there is a size
    return (uint32_t)(kiln_hash(&search->roll, sizeof search->roll, 0) % limit);
}

// First the card itself at each size, then cards near it, then cards anywhere.
static FitChoice propose(Search *search, FitChoice own, uint32_t attempt) {
    const CardFit *fit = search->fit;
    if (attempt < fit->size_count) {
        return (FitChoice){own.card, (own.size + attempt) % fit->size_count};
    }
    const bool is_near = attempt < fit->size_count + NEAR_TRIES;
    const uint32_t first = is_near ? KILN_MAX(own.card, NEIGHBOURHOOD) - NEIGHBOURHOOD : 0;
    const uint32_t end = is_near ? KILN_MIN(own.card + NEIGHBOURHOOD + 1, fit->card_count) : fit->card_count;
    const uint32_t card = first + random_below(search, end - first);
    return (FitChoice){card, random_below(search, fit->size_count)};
}

static FitChoice replace(Search *search, FitChoice own) {
    const CardFit *fit = search->fit;
    const double budget = KILN_MAX(fit->budget, search->triangles);
    toggle(search, own, -1);
    FitChoice best = own;
    double least = INFINITY;
    for (uint32_t attempt = 0; attempt < fit->size_count + NEAR_TRIES + FAR_TRIES; attempt++) {
        const FitChoice other = propose(search, own, attempt);
        const FitCard *card = &fit->cards[other.card];
        if (!search->is_chosen[other.card] && card->kind == fit->cards[own.card].kind &&
            search->triangles + card->triangles <= budget) {
            const double change = toggle(search, other, 1);
            toggle(search, other, -1);
            best = change < least ? other : best;
            least = KILN_MIN(change, least);
        }
    }
    toggle(search, best, 1);
    return best;
}

void kiln_card_fit(const CardFit *fit, FitChoice *choices, uint32_t count, Arena *scratch) {
    assert(count <= UINT16_MAX && fit->size_count >= 1 && fit->size_count <= KILN_CARD_SIZES);
    Search search = {.fit = fit};
    start(&search, scratch);
    if (!search.blocks || scratch->failed || count == 0) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        toggle(&search, choices[i], 1);
    }
    const uint32_t visits = KILN_MAX(FEWEST_ROUNDS * count, KILN_MIN(FEWEST_VISITS, 4 * fit->card_count));
    for (uint32_t visit = 0; visit < visits; visit++) {
        choices[visit % count] = replace(&search, choices[visit % count]);
    }
}
