// A bracketing search for the density, guided by a quadratic model of the texels that the charts and their gutters
// take. Where a few pieces dominate, random restarts follow.
#include "atlas/pack/search.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    ATTEMPTS_AT_ONCE = 2, // whatever the threads, so that the result does not depend on them
    MAX_ROUNDS = 12,
    FEW_PIECES = 16,
    MANY_PIECES = 50000,
    PIECES_PER_RESTART = 75, // restarting ends when it has placed more than this for each round allowed
};

// The fraction of the square that charts and gutters fill, and how far off that may be: with many pieces, and with few.
static const double USUAL_FILL[2] = {0.95, 0.81};
static const double FILL_SPREAD[2] = {0.02, 0.04};
// The largest FEW_PIECES dominate when they have this fraction of the area.
static const double DOMINANT_FRACTION = 0.75;
// How far each attempt of a restart goes towards a full square.
static const double RESTART_STEPS[ATTEMPTS_AT_ONCE] = {0.15, 0.35};

// The texels that the pieces and their gutters take at a density d: squared * d^2 + linear * d + constant.
typedef struct Load {
    double squared;
    double linear;
    double constant;
} Load;

// The search works on the part of the load that depends on the density.
typedef struct Search {
    const Packing *packing;
    AtlasLayout layouts[ATTEMPTS_AT_ONCE];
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
    const TexelGrid *grid = &search->packing->grid;
    const double rim = grid->radius + grid->cell / 2;
    for (uint32_t i = 0; i < search->packing->piece_count; i++) {
        const PackPiece *piece = &search->packing->pieces[i];
        search->load.squared += kiln_piece_area(piece);
        search->load.linear += piece->outline->perimeter * piece->scale * rim;
        search->load.constant += 3 * rim * rim;
    }
    const double room = grid->cells * grid->cell - 2 * grid->radius;
    search->limit = load_at(&search->load, KILN_MAX(room - 1, room / 2) / search->packing->pieces[0].longest);
}

static void attempt(void *context, size_t index) {
    Search *search = context;
    kiln_layout_try(&search->layouts[index], search->packing);
}

// Keeps the best layout, narrows the bounds, and guesses anew from the heights that the layouts reached.
static void learn(Search *search, double *density, PackSpot *spots) {
    search->guess = 0;
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        const AtlasLayout *layout = &search->layouts[i];
        const double load = load_at(&search->load, layout->density);
        if (layout->height <= 1 && layout->density > *density) {
            *density = layout->density;
            memcpy(spots, layout->spots, search->packing->piece_count * sizeof *spots);
            search->fitted = load;
            search->failed = search->failed > load ? search->failed : INFINITY;
        } else if (layout->height > 1 && load > search->fitted) {
            search->failed = KILN_MIN(search->failed, load);
        }
        // The height grows with the load, but only with its root where a few pieces stand on each other.
        const double stacked = KILN_MIN(1, (double)FEW_PIECES / search->packing->piece_count);
        const double excess = layout->height * (1 + stacked * (layout->height - 1));
        search->guess += ((load + search->load.constant) / excess - search->load.constant) / ATTEMPTS_AT_ONCE;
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
        const double retreat = 1 + spread * (1U << round) / 2;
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

static bool run_round(Pool *pool, Search *search, double *density, PackSpot *spots) {
    kiln_pool_for(pool, ATTEMPTS_AT_ONCE, attempt, search);
    if (search->layouts[0].out_of_memory || search->layouts[1].out_of_memory) {
        return false;
    }
    learn(search, density, spots);
    return true;
}

static bool converge(Pool *pool, Search *search, double *density, PackSpot *spots) {
    // A further round over so many pieces would take seconds, for a percent or two. So the first aims to fit.
    const bool has_many = search->packing->piece_count > MANY_PIECES;
    const double tolerance = search->packing->effort.tolerance * (has_many ? 2 : 1);
    const double square = (double)search->packing->grid.size * search->packing->grid.size;
    const double fewness = KILN_MIN(1, FEW_PIECES / sqrt(search->packing->piece_count));
    const double fill = USUAL_FILL[0] - (has_many ? FILL_SPREAD[0] : 0) + fewness * (USUAL_FILL[1] - USUAL_FILL[0]);
    const double first_spread = FILL_SPREAD[0] + fewness * (FILL_SPREAD[1] - FILL_SPREAD[0]);
    search->guess = KILN_MAX(fill * square - search->load.constant, square / 32);
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        aim(search, round ? KILN_MAX(0.48 * tolerance, 0.01) : first_spread, round);
        if (!run_round(pool, search, density, spots)) {
            return false;
        }
        // Only with many pieces is the guess good enough to end on.
        const double bound = KILN_MIN(search->failed, search->limit);
        if (search->fitted > 0 &&
            search->fitted * (1 + tolerance) >= (fewness < 1 ? KILN_MIN(bound, search->guess) : bound)) {
            break;
        }
    }
    return true;
}

// Whether a few pieces make up most of the area. The order and turns of those then decide what fits.
static bool few_pieces_dominate(const Search *search) {
    double area = 0;
    for (uint32_t i = 0; i < KILN_MIN(search->packing->piece_count, FEW_PIECES); i++) {
        area += kiln_piece_area(&search->packing->pieces[i]);
    }
    return area > DOMINANT_FRACTION * search->load.squared;
}

// Tries denser layouts with other turns. Most end early, at one of the first pieces.
static bool restart(Pool *pool, Search *search, double *density, PackSpot *spots) {
    const uint32_t rounds = search->packing->effort.restarts, size = search->packing->grid.size;
    const double most = KILN_MIN(search->limit, (double)size * size - search->load.constant);
    uint64_t placed = 0;
    for (uint32_t round = 0;
         round < rounds && placed < (uint64_t)PIECES_PER_RESTART * rounds && search->fitted * 1.02 < most; round++) {
        for (uint32_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
            search->layouts[i].variation = 1 + round * ATTEMPTS_AT_ONCE + i;
            search->layouts[i].density =
                density_at(&search->load, search->fitted + RESTART_STEPS[i] * (most - search->fitted));
        }
        if (!run_round(pool, search, density, spots)) {
            return false;
        }
        placed += (uint64_t)search->layouts[0].placed + search->layouts[1].placed;
    }
    return true;
}

bool kiln_search_density(Pool *pool, const Packing *packing, double *density, PackSpot *spots) {
    assert(packing->piece_count > 0);
    Arena arena = {0};
    Search search = {.packing = packing, .failed = INFINITY};
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        search.layouts[i] = kiln_layout_create(&arena, packing);
    }
    measure_pieces(&search);
    *density = 0;
    const bool done = !arena.failed && converge(pool, &search, density, spots) &&
                      (*density == 0 || !few_pieces_dominate(&search) || restart(pool, &search, density, spots));
    for (size_t i = 0; i < ATTEMPTS_AT_ONCE; i++) {
        kiln_layout_free(&search.layouts[i]);
    }
    kiln_arena_free(&arena);
    return done;
}
