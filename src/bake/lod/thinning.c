// Removes leaf cards at random and enlarges the rest, after Cook, Halstead, Planck and Ryu, "Stochastic Simplification
// of Aggregate Detail", 2007. Unlike in the paper, the growth is found by drawing each choice beside level 0, and a
// choice of few cards is then fitted to level 0's silhouettes.
#include "bake/lod/footprints.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_GROWTH_TRIALS = 6,
    FEW_CARDS = 64,
    MANY_CARDS = 1024,
    RIVALS = 4, // the cards that fitting may choose from, for each that it keeps
};

// The powers of the crown's growth that fitting may give a card.
static const double SIZES[KILN_CARD_SIZES] = {1, 0.4, 1.4};
static const double COVERAGE_TOLERANCE = 0.01;
// How far the coverage from any side may be from that of the mean view.
static const double MAX_SPREAD = 0.15;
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
    double budget;      // in triangles
    uint32_t *selected; // ascending places among the crown's candidates
    uint8_t *sizes;     // for each candidate
    Indices cards;
    double growth;
    Likeness likeness;
} Choice;

static float random_fraction(uint32_t index, uint32_t seed) {
    return (float)(kiln_hash(&index, sizeof index, seed) >> 40) / (float)(1 << 24);
}

// Instances share their vertices, so they all grow alike, and none can slide into the crown's hull.
static Growth grow_instance(const SprigInstance *instance, double factor, const Box *bounds) {
    Sprig *sprig = instance->sprig;
    if (!sprig->is_settled) {
        sprig->growth = kiln_card_grow_freely(sprig->shape, factor, kiln_box_longest_side(bounds) / sprig->scale);
    }
    return kiln_growth_transform(&sprig->growth, instance->transform);
}

static void grow_card(const Choice *choice, uint32_t card, uint32_t size) {
    const Leaves *leaves = choice->leaves;
    const Crown *crown = choice->crown;
    choice->growths[card] =
        leaves->instances && leaves->instances[card].sprig
            ? grow_instance(&leaves->instances[card], choice->growth, crown->bounds)
            : kiln_card_grow(leaves->positions, kiln_deck_card(&leaves->deck, card), &leaves->shapes[card],
                             pow(choice->growth, SIZES[size]), &crown->hull, crown->bounds);
}

static void grow_cards(const Choice *choice) {
    assert(choice->cards.count <= choice->crown->count);
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        choice->cards.items[i] = choice->crown->candidates[choice->selected[i]].card;
        grow_card(choice, choice->cards.items[i], choice->sizes[choice->selected[i]]);
    }
}

// A random selection from this many cards is even without fitting.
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

// The selected candidates, and others by their chances, so that hidden cards stay rare. Returns how many.
static uint32_t list_rivals(const Choice *choice, uint32_t *places, FitChoice *chosen) {
    const Crown *crown = choice->crown;
    uint32_t count = 0;
    for (uint32_t place = 0, next = 0; place < crown->count; place++) {
        const bool is_selected = next < choice->cards.count && choice->selected[next] == place;
        if (is_selected) {
            chosen[next++] = (FitChoice){count, 0};
        }
        if (is_selected || crown->count <= FEW_CARDS ||
            random_fraction(place, 1) < RIVALS * crown->candidates[place].chance) {
            places[count++] = place;
        }
    }
    return count;
}

static int by_card(const void *first, const void *second) {
    const FitChoice *a = first;
    const FitChoice *b = second;
    return (a->card > b->card) - (a->card < b->card);
}

// A random selection of few cards leaves gaps, and loses the cards that give the crown its shape.
static void fit_to_outlines(Choice *choice, Arena *scratch) {
    const Crown *crown = choice->crown;
    uint32_t *places = KILN_ALLOC(scratch, uint32_t, crown->count);
    FitChoice *chosen = KILN_ALLOC(scratch, FitChoice, choice->cards.count);
    const uint32_t count = scratch->failed ? 0 : list_rivals(choice, places, chosen);
    FitCard *rivals = KILN_ALLOC(scratch, FitCard, count);
    const Indices cards = {KILN_ALLOC(scratch, uint32_t, count), count};
    CardFit fit = {&crown->outlines, rivals, count, .budget = choice->budget};
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        const SamplingCandidate *candidate = &crown->candidates[places[i]];
        rivals[i] = (FitCard){(uint32_t)(candidate->order >> KILN_KIND_SHIFT), candidate->triangles};
        cards.items[i] = candidate->card;
    }
    for (; !scratch->failed && fit.size_count < KILN_CARD_SIZES; fit.size_count++) {
        for (uint32_t i = 0; i < count; i++) {
            grow_card(choice, cards.items[i], fit.size_count);
        }
        if (!kiln_footprints_draw(choice->leaves, crown, cards, choice->growths, fit.footprints[fit.size_count],
                                  scratch)) {
            break;
        }
    }
    if (scratch->failed || fit.size_count == 0) {
        return;
    }
    kiln_card_fit(&fit, chosen, choice->cards.count, scratch);
    qsort(chosen, choice->cards.count, sizeof *chosen, by_card);
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        choice->selected[i] = places[chosen[i].card];
        choice->sizes[choice->selected[i]] = (uint8_t)chosen[i].size;
    }
    try_choice(choice);
}

static void select_cards(const Choice *choice, Arena *scratch) {
    float *offsets = KILN_ALLOC(scratch, float, choice->cards.count);
    for (uint32_t i = 0; offsets && i < choice->cards.count; i++) {
        offsets[i] = random_fraction(i, 0);
    }
    if (offsets) {
        kiln_weighted_sampling_draw(choice->crown->candidates, choice->crown->count, offsets, choice->cards.count,
                                    choice->selected);
    }
}

static void choose(Choice *choice, double fraction, uint32_t fewest) {
    Crown *crown = choice->crown;
    choice->budget = 0;
    for (SamplingCandidate *candidate = crown->candidates; candidate < crown->candidates + crown->count; candidate++) {
        candidate->triangles = kiln_deck_card(&choice->leaves->deck, candidate->card).count;
        choice->budget += candidate->triangles * fraction;
        choice->sizes[candidate - crown->candidates] = 0;
    }
    const uint32_t drawn = kiln_weighted_sampling_set_chances(crown->candidates, crown->count, fraction);
    choice->cards.count = fraction < 1 ? KILN_MIN(KILN_MAX(drawn, fewest), crown->count) : crown->count;
    choice->growth = KILN_MIN(crown->growth * sqrt((double)crown->count / choice->cards.count), max_growth(crown));
    Arena scratch = {0};
    select_cards(choice, &scratch);
    if (!scratch.failed) {
        try_choice(choice);
        tune_growth(choice);
    }
    if (!scratch.failed && !is_even(choice) && (choice->growth > 1 || choice->cards.count < crown->count)) {
        fit_to_outlines(choice, &scratch);
        tune_growth(choice);
    }
    choice->scratch->failed |= !kiln_arena_finish(&scratch);
}

static bool keeps_look(const Choice *choice) {
    return choice->likeness.coverage >= MIN_COVERAGE && choice->likeness.spread <= MAX_SPREAD;
}

// A selected card stands for the cards that were dropped, so its weight is divided by its chance of selection.
static void keep_selected(Choice *choice) {
    Crown *crown = choice->crown;
    grow_cards(choice);
    for (uint32_t i = 0; i < choice->cards.count; i++) {
        crown->candidates[i] = crown->candidates[choice->selected[i]];
        crown->candidates[i].weight /= crown->candidates[i].chance;
        const SprigInstance *instances = choice->leaves->instances;
        if (instances && instances[crown->candidates[i].card].sprig) {
            instances[crown->candidates[i].card].sprig->is_settled = true;
        }
    }
    crown->count = choice->cards.count;
    crown->growth = choice->growth;
}

void kiln_crown_thin(const Leaves *leaves, Crown *crown, double fraction, LeafLevel *level, Arena *scratch) {
    Choice choice = {leaves,
                     crown,
                     level->growths,
                     scratch,
                     .sizes = KILN_ALLOC(scratch, uint8_t, crown->count),
                     .selected = KILN_ALLOC(scratch, uint32_t, crown->count),
                     .cards.items = KILN_ALLOC(scratch, uint32_t, crown->count)};
    if (scratch->failed) {
        return;
    }
    choose(&choice, KILN_MIN(fraction, 1), 1);
    while (!scratch->failed && !keeps_look(&choice) && choice.cards.count < crown->count) {
        fraction = KILN_MAX(fraction, (double)choice.cards.count / crown->count) * 1.25;
        choose(&choice, KILN_MIN(fraction, 1), choice.cards.count + 1);
    }
    if (scratch->failed) {
        return;
    }
    keep_selected(&choice);
    const double swell = GROWTH_ERROR * (sqrt(choice.growth) - 1) * crown->typical_length;
    level->error = KILN_MAX(level->error, KILN_MAX(choice.likeness.shift, swell));
}
