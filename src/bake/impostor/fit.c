// Chooses what cards keep, by comparing them with the model from all round.
#include "bake/impostor/match.h"

#include <string.h>

// Added to the mean squared error in area, so that cards are left plain unless a change does some good.
static const double FLAT_PAIR_COST = 0.004;
static const double THINNING_COST = 0.00001; // for each rank
static const double STRETCH_COST = 0.3;      // times the square of how far it is from this,
static const double PLAIN_STRETCH = 1.04;    // which makes up for seeing the nearest card at a slant

enum {
    LINES = 64 * 64 // for each probe
};

typedef struct Glimpse {
    uint8_t ranks[KILN_MAX_PLANES]; // of the texel that a line of sight meets on each pair
} Glimpse;

typedef struct Glimpses {
    Glimpse *items; // those that meet any
    uint32_t count;
    double area; // of each
} Glimpses;

static Glimpses look_at_cards(const ImpostorCards *cards, uint32_t probe, Arena *arena) {
    const CardView view = kiln_cards_view(cards, probe, LINES);
    Glimpses glimpses = {KILN_ALLOC(arena, Glimpse, LINES), .area = view.line_area};
    for (uint32_t line = 0; glimpses.items && line < LINES; line++) {
        Crossing crossings[KILN_MAX_PLANES];
        const uint32_t count = kiln_cards_cross(&view, line, crossings);
        Glimpse *glimpse = &glimpses.items[glimpses.count];
        memset(glimpse->ranks, KILN_RANK_COUNT, sizeof glimpse->ranks);
        for (const Crossing *met = crossings; met < crossings + count; met++) {
            glimpse->ranks[met->card / 2] = cards->ranks[met->card][met->texel];
        }
        glimpses.count += count > 0;
    }
    return glimpses;
}

typedef struct Trial {
    const ViewProbes *probes;
    ImpostorCards cards;
    Glimpses seen[KILN_PROBE_COUNT];
    double cost;
} Trial;

// Adds one probe's error to the cost of each number of ranks that the pairs from `first` to `end` could keep.
static void weigh_probe(const Trial *trial, uint32_t probe, uint32_t first, uint32_t end, double *costs) {
    const Glimpses *seen = &trial->seen[probe];
    uint32_t from_kept[KILN_RANK_COUNT + 2] = {0};
    for (const Glimpse *glimpse = seen->items; glimpse < seen->items + seen->count; glimpse++) {
        uint32_t needed = KILN_RANK_COUNT + 1;
        for (uint32_t pair = 0; pair < trial->cards.frames->count / 2; pair++) {
            const uint32_t rank = glimpse->ranks[pair];
            needed = pair >= first && pair < end      ? KILN_MIN(needed, rank + 1)
                     : rank < trial->cards.kept[pair] ? 0
                                                      : needed;
        }
        from_kept[needed]++;
    }
    const double wanted = trial->probes->items[probe].area;
    uint32_t covered = 0;
    for (uint32_t kept = 0; kept <= KILN_RANK_COUNT; kept++) {
        covered += from_kept[kept];
        // A wall seen on edge has no area to measure against.
        const double error = (covered * seen->area - wanted) / KILN_MAX(wanted, trial->probes->mean_area / 2);
        costs[kept] += error * error / KILN_PROBE_COUNT;
    }
}

static double cost_of_changes(const ImpostorCards *cards) {
    const uint32_t flat = cards->frames->count / 2 - 1;
    const double stretch = cards->stretch - PLAIN_STRETCH;
    double cost = STRETCH_COST * stretch * stretch + (cards->kept[flat] ? FLAT_PAIR_COST : 0);
    for (uint32_t pair = 0; pair < flat; pair++) {
        cost += THINNING_COST * (KILN_RANK_COUNT - cards->kept[pair]);
    }
    return cost;
}

// Gives those pairs the number of ranks that is best, with the others as they are.
static void settle(Trial *trial, uint32_t first, uint32_t end) {
    double costs[KILN_RANK_COUNT + 1] = {0};
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        weigh_probe(trial, probe, first, end, costs);
    }
    const bool is_flat = end == trial->cards.frames->count / 2;
    int best = KILN_RANK_COUNT;
    for (int kept = KILN_RANK_COUNT; kept >= !is_flat; kept--) {
        memset(trial->cards.kept + first, kept, end - first);
        costs[kept] += cost_of_changes(&trial->cards);
        best = costs[kept] < costs[best] ? kept : best;
    }
    memset(trial->cards.kept + first, best, end - first);
    trial->cost = costs[best];
}

static bool run_trial(void *context, size_t index, Arena *results) {
    (void)results;
    Trial *trial = (Trial *)context + index;
    const uint32_t flat = trial->cards.frames->count / 2 - 1;
    Arena scratch = {0};
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        trial->seen[probe] = look_at_cards(&trial->cards, probe, &scratch);
    }
    const bool ok = !scratch.failed;
    for (int round = 0; ok && round < 2; round++) {
        settle(trial, 0, flat);
        settle(trial, flat, flat + 1);
    }
    for (uint32_t pair = flat; ok && pair-- > 0;) {
        settle(trial, pair, pair + 1);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static bool choose_shape(const Work *work, const ViewProbes *probes, ImpostorCards *cards, Arena *scratch) {
    static const double STRETCHES[] = {1, 0.95, 1.05, 1.1};
    Trial *trials = KILN_ALLOC(scratch, Trial, KILN_COUNT_OF(STRETCHES));
    for (size_t i = 0; trials && i < KILN_COUNT_OF(STRETCHES); i++) {
        trials[i] = (Trial){probes, .cards = *cards};
        trials[i].cards.stretch = STRETCHES[i];
    }
    if (!trials || !kiln_work_run(work, &(Jobs){KILN_COUNT_OF(STRETCHES), run_trial, .context = trials}, scratch)) {
        return false;
    }
    const Trial *best = trials;
    for (size_t i = 1; i < KILN_COUNT_OF(STRETCHES); i++) {
        best = trials[i].cost < best->cost ? &trials[i] : best;
    }
    *cards = best->cards;
    return true;
}

static void apply_shape(ImpostorCards *cards) {
    Frames *frames = cards->frames;
    for (uint32_t card = 0; card < frames->count; card++) {
        frames->items[card].camera = kiln_card_stretched(cards, card);
        for (size_t i = 0; i < (size_t)frames->size * frames->size; i++) {
            uint8_t *alpha = &frames->items[card].albedo.rgba[i * 4 + 3];
            *alpha = cards->ranks[card][i] < cards->kept[card / 2] ? *alpha : 0;
        }
    }
    cards->stretch = 1;
    frames->count -= cards->kept[frames->count / 2 - 1] ? 0 : 2;
}

bool kiln_cards_fit(const Work *work, Model model, const Finish *finish, Frames *frames) {
    Arena scratch = {0};
    ImpostorCards cards = {.frames = frames};
    ViewProbes probes;
    kiln_cards_rank(&cards, &scratch);
    bool ok = !scratch.failed && kiln_probes_render(work, model, finish, &scratch, &probes);
    if (ok && probes.mean_area > 0 && (ok = choose_shape(work, &probes, &cards, &scratch))) {
        apply_shape(&cards);
        ok = kiln_cards_match(work, &probes, &cards);
    }
    frames->columns = frames->count / 2;
    kiln_arena_free(&scratch);
    return ok;
}
