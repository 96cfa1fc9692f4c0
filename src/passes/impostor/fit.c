// Chooses what cards keep, by comparing them with the model from all round.
#include "passes/impostor/cards.h"

#include <string.h>

// Added to the mean squared error in area, so that cards are left plain unless a change does some good.
static const double FLAT_PAIR_COST = 0.004;
static const double THINNING_COST = 0.00001; // for each rank
static const double STRETCH_COST = 0.3;      // times the square of how far it is from this,
static const double PLAIN_STRETCH = 1.04;    // which makes up for seeing the nearest card at a slant

static const double HAZE_GREY = 0.35; // in linear light
static const double MOST_HAZE = 0.35;

typedef struct Fitting {
    const Work *work;
    Model model;
    Cards cards;
    Sight wanted[KILN_PROBE_COUNT];
    double veiled[KILN_PROBE_COUNT]; // how much of that area is what lies behind a blended surface
    double mean_area;
} Fitting;

static bool look_at_model(void *context, size_t probe, Arena *results) {
    enum {
        SIDE = 160,
        PIXELS = SIDE * SIDE,
    };
    (void)results;
    Fitting *fitting = context;
    Shot shot = {kiln_probe_camera((uint32_t)probe), SIDE, SIDE, 1};
    shot.camera.origin = fitting->cards.frames->axis;
    const Box bounds = kiln_camera_bounds(&shot.camera, fitting->model);
    kiln_camera_frame(&shot.camera, &bounds);
    const double area = shot.camera.width * shot.camera.height / PIXELS;
    if (!(area > 0)) {
        return true;
    }
    Arena scratch = {0};
    const Layers layers = {kiln_arena_alloc(&scratch, PIXELS, 4),
                           .normals = kiln_arena_alloc(&scratch, PIXELS, 3 * sizeof(float))};
    const bool ok = !scratch.failed && kiln_render_layers(fitting->work->pool, fitting->model, &shot, &layers);
    for (size_t i = 0; ok && i < PIXELS; i++) {
        if (layers.albedo[i * 4 + 3] >= KILN_FAINTEST) {
            fitting->veiled[probe] += area * (1 - layers.albedo[i * 4 + 3] / 255.0);
            kiln_sight_add(&fitting->wanted[probe], &fitting->cards.transfer, layers.albedo + i * 4,
                           layers.normals[i * 3 + 1], area);
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}

typedef struct Trial {
    const Fitting *fitting;
    Cards cards;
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
    const double wanted = trial->fitting->wanted[probe].area;
    uint32_t covered = 0;
    for (uint32_t kept = 0; kept <= KILN_RANK_COUNT; kept++) {
        covered += from_kept[kept];
        // A wall seen on edge has no area to measure against.
        const double error = (covered * seen->area - wanted) / KILN_MAX(wanted, trial->fitting->mean_area / 2);
        costs[kept] += error * error / KILN_PROBE_COUNT;
    }
}

static double cost_of_changes(const Cards *cards) {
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
        trial->seen[probe] = kiln_cards_look(&trial->cards, probe, false, &scratch);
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

static bool choose_shape(Fitting *fitting, Arena *scratch) {
    static const double STRETCHES[] = {1, 0.95, 1.05, 1.1};
    Trial *trials = KILN_ALLOC(scratch, Trial, KILN_COUNT_OF(STRETCHES));
    for (size_t i = 0; trials && i < KILN_COUNT_OF(STRETCHES); i++) {
        trials[i] = (Trial){fitting, .cards = fitting->cards};
        trials[i].cards.stretch = STRETCHES[i];
    }
    if (!trials ||
        !kiln_work_run(fitting->work, &(Jobs){"impostor", KILN_COUNT_OF(STRETCHES), run_trial, .context = trials},
                       scratch)) {
        return false;
    }
    const Trial *best = trials;
    for (size_t i = 1; i < KILN_COUNT_OF(STRETCHES); i++) {
        best = trials[i].cost < best->cost ? &trials[i] : best;
    }
    fitting->cards = best->cards;
    return true;
}

// What the cards' colours must be multiplied by, as they show other faces of the model than it does itself.
static void measure_gains(const Fitting *fitting, double gains[3], Arena *scratch) {
    Sight totals[2] = {0};
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        const Sight sights[2] = {fitting->wanted[probe], kiln_cards_look(&fitting->cards, probe, true, scratch).sight};
        for (int i = 0; i < 2; i++) {
            totals[i].area += sights[i].area;
            for (int c = 0; c < 3; c++) {
                totals[i].lit[c] += sights[i].lit[c];
            }
        }
    }
    for (int c = 0; c < 3; c++) {
        const double gain =
            totals[1].lit[c] > 0 ? totals[0].lit[c] / totals[0].area / (totals[1].lit[c] / totals[1].area) : 1;
        gains[c] = KILN_MIN(KILN_MAX(gain, 0.7), 1.4);
    }
}

// Cards cannot be seen through, so they take in as much grey as blended surfaces let through of their surroundings.
static double measure_haze(const Fitting *fitting) {
    double veiled = 0;
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        veiled += fitting->veiled[probe] / KILN_PROBE_COUNT;
    }
    return KILN_MIN(veiled / fitting->mean_area, MOST_HAZE);
}

// Both changes are to what is seen, sheen included. Viewers blend in sRGB, for which the square root stands in.
static uint8_t tint(const Transfer *transfer, uint8_t albedo, double gain, double haze) {
    const double seen = sqrt((transfer->light[albedo] + KILN_SHEEN) * gain) * (1 - haze) + sqrt(HAZE_GREY) * haze;
    return kiln_transfer_to_srgb(transfer, (float)KILN_MIN(KILN_MAX(seen * seen - KILN_SHEEN, 0), 1));
}

static void apply(const Cards *cards, const double gains[3], double haze) {
    Frames *frames = cards->frames;
    uint8_t tinted[3][256];
    for (int i = 0; i < 3 * 256; i++) {
        tinted[i / 256][i % 256] = tint(&cards->transfer, (uint8_t)(i % 256), gains[i / 256], haze);
    }
    for (uint32_t card = 0; card < frames->count; card++) {
        frames->items[card].camera = kiln_card_stretched(cards, card);
        for (size_t i = 0; i < (size_t)frames->size * frames->size; i++) {
            uint8_t *texel = frames->items[card].albedo.rgba + i * 4;
            for (int c = 0; c < 3; c++) {
                texel[c] = tinted[c][texel[c]];
            }
            texel[3] = cards->ranks[card][i] < cards->kept[card / 2] ? texel[3] : 0;
        }
    }
    frames->count -= cards->kept[frames->count / 2 - 1] ? 0 : 2;
    frames->columns = frames->count / 2;
}

bool kiln_cards_fit(const Work *work, Model model, Frames *frames) {
    Arena scratch = {0};
    Fitting fitting = {work, model, .cards = {.frames = frames}};
    kiln_transfer_init(&fitting.cards.transfer);
    kiln_cards_rank(&fitting.cards, &scratch);
    bool ok = !scratch.failed &&
              kiln_work_run(work, &(Jobs){"impostor", KILN_PROBE_COUNT, look_at_model, .context = &fitting}, &scratch);
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        fitting.mean_area += fitting.wanted[probe].area / KILN_PROBE_COUNT;
    }
    frames->columns = frames->count / 2;
    if (ok && fitting.mean_area > 0 && (ok = choose_shape(&fitting, &scratch))) {
        double gains[3];
        measure_gains(&fitting, gains, &scratch);
        apply(&fitting.cards, gains, measure_haze(&fitting));
    }
    ok &= !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}
