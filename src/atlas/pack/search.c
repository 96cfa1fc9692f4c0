#include "atlas/pack/search.h"

#include <math.h>
#include <string.h>

enum {
    ATTEMPTS_AT_ONCE = 2, // whatever the threads, so that the result does not depend on them
    MOST_ROUNDS = 12,
};

// The share of the square that the first round expects the charts and their gutters to fill, and how far off it may be.
static const double FIRST_FILL = 0.8;
static const double FIRST_SPREAD = 0.05;

// The texels that the pieces and their gutters take at a density d: squared * d^2 + linear * d + constant.
typedef struct Load {
    double squared;
    double linear;
    double constant;
} Load;

// The search works on the part of the load that depends on the density.
typedef struct Search {
    const Packing *packing;
    Layout layouts[ATTEMPTS_AT_ONCE];
    Load load;
    double limit;  // above it, some piece is longer than the square
    double fitted; // the most that fitted, or 0
    double failed; // the least above that which did not
    double guess;
} Search;

static double load_at(const Load *load, double density) {
    return (load->squared * density + load->linear) * density;
}

static double density_at(const Load *load, double texels) {
    return 2 * texels / (load->linear + sqrt(load->linear * load->linear + 4 * load->squared * texels));
}

static void measure_pieces(Search *search) {
    const Grid *grid = &search->packing->grid;
    const double rim = grid->radius + grid->cell / 2;
    double longest = 0;
    for (uint32_t i = 0; i < search->packing->piece_count; i++) {
        const Piece *piece = &search->packing->pieces[i];
        search->load.squared += piece->outline->area * piece->scale * piece->scale;
        search->load.linear += piece->outline->perimeter * piece->scale * rim;
        search->load.constant += 3 * rim * rim;
        longest = KILN_MAX(longest, piece->outline->extent[0] * piece->scale);
    }
    const double room = grid->cells * grid->cell - 2 * grid->radius;
    search->limit = load_at(&search->load, KILN_MAX(room - 1, room / 2) / longest);
}

static void attempt(void *context, size_t index) {
    Search *search = context;
    kiln_layout_try(&search->layouts[index], search->packing);
}

// Keeps the best layout, narrows the bounds, and guesses anew from the heights that the layouts reached.
static void learn(Search *search, double *density, Spot *spots) {
    search->guess = 0;
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        const Layout *layout = &search->layouts[i];
        const double load = load_at(&search->load, layout->density);
        if (layout->height <= 1 && layout->density > *density) {
            *density = layout->density;
            memcpy(spots, layout->spots, search->packing->piece_count * sizeof *spots);
            search->fitted = load;
            search->failed = search->failed > load ? search->failed : INFINITY;
        } else if (layout->height > 1 && load > search->fitted) {
            search->failed = KILN_MIN(search->failed, load);
        }
        search->guess += ((load + search->load.constant) / layout->height - search->load.constant) / ATTEMPTS_AT_ONCE;
    }
}

// Picks two loads about the guess, and between the bounds.
static void aim(Search *search, double spread, uint32_t round) {
    double low = search->guess * (1 - spread), high = search->guess * (1 + spread);
    if (search->fitted > 0 && search->failed < INFINITY) {
        const double third = (search->failed - search->fitted) / 3, half = KILN_MIN(search->guess * spread, third / 2);
        const double middle = KILN_MAX(search->fitted + 2 * half, KILN_MIN(search->guess, search->failed - 2 * half));
        low = middle - half;
        high = middle + half;
    } else if (search->fitted > 0) {
        low = KILN_MAX(low, search->fitted * (1 + spread));
        high = KILN_MAX(high, low * (1 + 2 * spread));
    } else if (search->failed < INFINITY) {
        // Each failure doubles the retreat.
        const double retreat = 1 + spread * (1U << (round - 1));
        high = KILN_MAX(KILN_MIN(high, search->failed / retreat), search->failed / (4 * retreat));
        low = high / (retreat * retreat);
    }
    if (high > search->limit) {
        high = search->limit;
        low = KILN_MIN(low, KILN_MAX(high * (1 - 2 * spread), (high + search->fitted) / 2));
    }
    search->layouts[0].density = density_at(&search->load, low);
    search->layouts[1].density = density_at(&search->load, high);
}

static bool run_rounds(Pool *pool, Search *search, double *density, Spot *spots) {
    static const double tolerances[] = {0.08, 0.025, 0.004};
    const double tolerance = tolerances[search->packing->effort - 1];
    const double square = (double)search->packing->grid.size * search->packing->grid.size;
    search->guess = KILN_MAX(FIRST_FILL * square - search->load.constant, square / 32);
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        aim(search, round ? KILN_MAX(tolerance / 2, 0.01) : FIRST_SPREAD, round);
        kiln_pool_for(pool, ATTEMPTS_AT_ONCE, attempt, search);
        if (search->layouts[0].out_of_memory || search->layouts[1].out_of_memory) {
            return false;
        }
        learn(search, density, spots);
        if (search->fitted * (1 + tolerance * 1.05) >= KILN_MIN(search->failed, search->limit)) {
            break;
        }
    }
    return true;
}

bool kiln_search_density(Pool *pool, const Packing *packing, double *density, Spot *spots) {
    Arena arena = {0};
    Search search = {.packing = packing, .failed = INFINITY};
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        search.layouts[i] = kiln_layout_create(&arena, packing);
    }
    measure_pieces(&search);
    *density = 0;
    const bool done = !arena.failed && run_rounds(pool, &search, density, spots);
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        kiln_layout_free(&search.layouts[i]);
    }
    kiln_arena_free(&arena);
    return done;
}
