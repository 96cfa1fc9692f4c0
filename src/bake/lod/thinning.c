// Removes leaf cards at random and enlarges the rest, after Cook, Halstead, Planck and Ryu, "Stochastic Simplification
// of Aggregate Detail", 2007. Unlike in the paper, the growth is found by drawing each choice beside level 0.
#include "bake/lod/leaves.h"
#include "base/hash.h"

#include <assert.h>
#include <string.h>

enum {
    FEWEST_KEPT = 3,
    MAX_GROWTH_TRIALS = 6,
    MAX_REDRAWS = 80,
    FEW_CARDS = 48,
    MANY_CARDS = 1024,
    REDRAWN_CARDS = 4096, // the most cards drawn in all retries together
};

static const double COVERAGE_TOLERANCE = 0.01;
static const double SPREAD_TOLERANCE = 0.035;
static const double MISMATCH_TOLERANCE = 0.25;
static const double MIN_COVERAGE = 0.92;
// In area. Small leaves may go on until they are a tenth as long as their crown.
static const double MAX_GROWTH = 12;
static const double LARGEST_SMALL_LEAF = 0.1;
// An outline may stay while the leaves within it change, so this much of their growth counts as error too.
static const double GROWTH_ERROR = 0.025;

typedef struct Choice {
    const Leaves *leaves;
    Crown *crown;
    Growth *growths;
    Arena *scratch;
    double budget; // in triangles
    // From 0 to 1: one to select each card, then one to vary the growth of each, where 0.5 is no change.
    float *randoms;
    uint32_t *selected;
    Indices cards;
    size_t triangles;
    double growth;
    Likeness likeness;
} Choice;

static float random_fraction(uint32_t index, uint32_t seed) {
    return (float)(kiln_hash(&index, sizeof index, seed) >> 40) / (float)(1 << 24);
}

static void grow_cards(Choice *choice) {
    assert(choice->cards.count <= choice->crown->count);
    const Leaves *leaves = choice->leaves;
    const Crown *crown = choice->crown;
    kiln_weighted_sampling_draw(crown->candidates, crown->count, choice->randoms, choice->cards.count,
                                choice->selected);
    choice->triangles = 0;
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        const uint32_t card = choice->cards.items[i] = crown->candidates[choice->selected[i]].card;
        const Triangles triangles = kiln_deck_card(&leaves->deck, card);
        const double growth = pow(choice->growth, 0.5 + choice->randoms[choice->cards.count + i]);
        choice->growths[card] = kiln_card_grow(leaves->surface->positions, triangles, &leaves->shapes[card], growth,
                                               &crown->hull, crown->bounds);
        choice->triangles += triangles.count;
    }
}

// A random selection from this many cards is even without redrawing.
static bool is_even(const Choice *choice) {
    return choice->cards.count >= MANY_CARDS;
}

static void try_choice(Choice *choice) {
    Arena scratch = {0};
    grow_cards(choice);
    const CardModel drawn = kiln_leaves_model(choice->leaves, choice->cards, choice->growths, &scratch);
    const uint32_t views = is_even(choice) ? KILN_FEW_OUTLINE_VIEWS : KILN_OUTLINE_VIEWS;
    choice->likeness =
        kiln_outlines_compare(choice->leaves->pool, &choice->crown->outlines, drawn.model, views, &scratch);
    choice->scratch->failed |= !kiln_arena_finish(&scratch);
}

static double max_growth(const Crown *crown) {
    const double room = LARGEST_SMALL_LEAF * kiln_box_longest_side(crown->bounds) / crown->typical_length;
    return KILN_MAX(KILN_MIN(room * room, crown->full_count), MAX_GROWTH);
}

// Coverage goes as a power of growth, which overlap makes less than one; each trial tells that power better.
static void tune_growth(Choice *choice) {
    double power = 0.5;
    for (int trial = 0; trial < MAX_GROWTH_TRIALS; trial++) {
        const double coverage = KILN_MAX(choice->likeness.coverage, 0.01);
        const double before = choice->growth;
        const double next = KILN_MIN(KILN_MAX(before * pow(coverage, -1 / power), 1), max_growth(choice->crown));
        if (fabs(coverage - 1) <= COVERAGE_TOLERANCE || next == before) {
            return;
        }
        choice->growth = next;
        try_choice(choice);
        power = log(KILN_MAX(choice->likeness.coverage, 0.01) / coverage) / log(next / before);
        power = KILN_MIN(KILN_MAX(power, 0.1), 1);
    }
}

static double excess_of(const Choice *choice) {
    return KILN_MAX((double)choice->triangles / choice->budget - 1.02, 0);
}

static double badness(const Choice *choice) {
    const Likeness *likeness = &choice->likeness;
    return 6 * likeness->scatter + likeness->mismatch + excess_of(choice);
}

// With few cards, a random selection leaves some sides bare. Hill climbing picks some cards or sizes again, and keeps
// what helps.
static void even_out(Choice *choice) {
    const uint32_t count = choice->cards.count;
    float *kept = KILN_COPY(choice->scratch, float, choice->randoms, (size_t)count * 2);
    const float redrawn_fraction = KILN_MAX(0.1F, 2.0F / (float)count);
    const uint32_t trials =
        count < choice->crown->count && !is_even(choice) ? KILN_MIN(MAX_REDRAWS, REDRAWN_CARDS / count) : 0;
    for (uint32_t trial = 1; kept && trial <= trials; trial++) {
        const bool is_shapely = choice->likeness.mismatch <= MISMATCH_TOLERANCE || trial > trials / 5;
        if (is_shapely && choice->likeness.spread <= SPREAD_TOLERANCE && excess_of(choice) <= SPREAD_TOLERANCE) {
            break;
        }
        Choice other = *choice;
        const uint32_t first = count <= FEW_CARDS && trial > trials / 4 && trial % 2 ? count : 0;
        for (uint32_t i = first; i < first + count; i++) {
            const float roll = random_fraction(i, trial);
            choice->randoms[i] = roll < redrawn_fraction ? roll / redrawn_fraction : kept[i];
        }
        try_choice(&other);
        if (badness(&other) < badness(choice)) {
            *choice = other;
            memcpy(kept, choice->randoms, (size_t)count * 2 * sizeof(float));
        }
        memcpy(choice->randoms, kept, (size_t)count * 2 * sizeof(float));
    }
}

static void choose(Choice *choice, double fraction) {
    Crown *crown = choice->crown;
    choice->budget = 0;
    for (SamplingCandidate *candidate = crown->candidates; candidate < crown->candidates + crown->count; candidate++) {
        candidate->triangles = kiln_deck_card(&choice->leaves->deck, candidate->card).count;
        choice->budget += candidate->triangles * fraction;
    }
    const uint32_t drawn = kiln_weighted_sampling_set_chances(crown->candidates, crown->count, fraction);
    choice->cards.count = fraction < 1 ? KILN_MIN(KILN_MAX(drawn, FEWEST_KEPT), crown->count) : crown->count;
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        choice->randoms[i] = random_fraction(i, 0);
        choice->randoms[choice->cards.count + i] = 0.5F;
    }
    choice->growth = KILN_MIN(crown->growth * sqrt((double)crown->count / choice->cards.count), max_growth(crown));
    try_choice(choice);
    tune_growth(choice);
    even_out(choice);
    tune_growth(choice);
}

// A selected card stands for the cards that were dropped, so its weight is divided by its chance of selection.
static void keep_selected(Choice *choice) {
    Crown *crown = choice->crown;
    grow_cards(choice);
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        crown->candidates[i] = crown->candidates[choice->selected[i]];
        crown->candidates[i].weight /= crown->candidates[i].chance;
    }
    crown->count = choice->cards.count;
    crown->growth = choice->growth;
}

void kiln_crown_thin(const Leaves *leaves, Crown *crown, double fraction, LeafLevel *level, Arena *scratch) {
    Choice choice = {leaves,
                     crown,
                     level->growths,
                     scratch,
                     .randoms = KILN_ALLOC(scratch, float, (size_t)crown->count * 2),
                     .selected = KILN_ALLOC(scratch, uint32_t, crown->count),
                     .cards.items = KILN_ALLOC(scratch, uint32_t, crown->count)};
    if (scratch->failed) {
        return;
    }
    choose(&choice, KILN_MIN(fraction, 1));
    while (choice.likeness.coverage < MIN_COVERAGE && choice.cards.count < crown->count) {
        fraction = KILN_MAX(fraction, (double)choice.cards.count / crown->count) * 1.4;
        choose(&choice, KILN_MIN(fraction, 1));
    }
    keep_selected(&choice);
    const double swell = GROWTH_ERROR * (sqrt(choice.growth) - 1) * crown->typical_length;
    level->error = KILN_MAX(level->error, KILN_MAX(choice.likeness.shift, swell));
}
