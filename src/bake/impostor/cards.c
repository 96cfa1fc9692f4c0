// Ranks the texels of crossed cards by how much nearer another card is to what they show. Then chooses the ranks to
// keep, and how far to stretch the cards, by comparing their silhouette with the model's from all round.
#include "bake/impostor/cards.h"

#include <assert.h>
#include <string.h>

static double distance_to_other_cards(const Frames *frames, uint32_t card, Vec3 point) {
    double least = INFINITY;
    for (uint32_t other = 0; other + 2 < frames->count; other += 2) {
        const double distance = fabs(kiln_dot(kiln_sub(point, frames->axis), frames->items[other].camera.forward));
        least = other / 2 == card / 2 ? least : KILN_MIN(distance, least);
    }
    return least;
}

// A card and the one behind it give the nearest and the farthest surface along a texel's line.
static uint8_t rank_texel(const Frames *frames, uint32_t card, uint32_t x, uint32_t y) {
    const ImpostorFrame *own = &frames->items[card];
    const ImpostorFrame *behind = &frames->items[card ^ 1];
    const size_t at = (size_t)y * frames->size + x;
    const size_t mirrored = (size_t)y * frames->size + (frames->size - 1 - x);
    if (own->albedo.rgba[at * 4 + 3] == 0) {
        return KILN_RANK_COUNT;
    }
    const double nearest = own->depths[at];
    const double farthest = behind->albedo.rgba[mirrored * 4 + 3] ? -behind->depths[mirrored] : nearest;
    const double depth = nearest > 0 ? nearest : KILN_MIN(farthest, 0);
    const Vec3 point = kiln_add(kiln_frame_point(own, x + 0.5, y + 0.5), kiln_scale(own->camera.forward, depth));
    const double excess = fabs(depth) - (card + 2 < frames->count ? distance_to_other_cards(frames, card, point) : 0);
    return excess > 0 ? (uint8_t)KILN_MIN(1 + sqrt(2 * excess / own->camera.width) * (KILN_RANK_COUNT - 1),
                                          KILN_RANK_COUNT - 1)
                      : 0;
}

// Check the arena afterwards.
static void rank_cards(ImpostorCards *cards, Arena *arena) {
    const uint32_t size = cards->frames->size;
    for (uint32_t card = 0; card < cards->frames->count; card++) {
        uint8_t *ranks = cards->ranks[card] = KILN_ALLOC(arena, uint8_t, (size_t)size * size);
        for (uint32_t i = 0; ranks && i < size * size; i++) {
            ranks[i] = rank_texel(cards->frames, card, i % size, i / size);
        }
    }
}

static Camera stretched_camera(const ImpostorCards *cards, uint32_t card) {
    Camera camera = cards->frames->items[card].camera;
    if (card + 2 < cards->frames->count) {
        const double offset = kiln_dot(kiln_sub(camera.origin, cards->frames->axis), camera.right);
        camera.origin = kiln_add(camera.origin, kiln_scale(camera.right, offset * (cards->stretch - 1)));
        camera.width *= cards->stretch;
    }
    return camera;
}

static Vec3 land(const Camera *card, uint32_t size, Vec3 forward, Vec3 offset) {
    const double depth = -kiln_dot(offset, card->forward) / kiln_dot(forward, card->forward);
    const Vec3 on_card = kiln_add(offset, kiln_scale(forward, depth));
    return (Vec3){kiln_dot(on_card, card->right) / card->width * size,
                  -kiln_dot(on_card, card->up) / card->height * size, depth};
}

// Chooses the card of a pair that faces the probe, and widens `seen` by its corners.
static Facing face(const ImpostorCards *cards, uint32_t pair, const Camera *probe, Box *seen) {
    const double slant = kiln_dot(cards->frames->items[(size_t)pair * 2].camera.forward, probe->forward);
    if (fabs(slant) < 1e-6) {
        return (Facing){.card = KILN_NONE};
    }
    const uint32_t card = pair * 2 + (slant < 0);
    const uint32_t size = cards->frames->size;
    ImpostorFrame frame = cards->frames->items[card];
    frame.camera = stretched_camera(cards, card);
    for (uint32_t corner = 0; corner < 4; corner++) {
        const Vec3 point =
            kiln_sub(kiln_frame_point(&frame, corner & 1 ? size : 0, corner & 2 ? size : 0), probe->origin);
        kiln_box_include(seen, (Vec3){kiln_dot(point, probe->right), kiln_dot(point, probe->up), 0});
    }
    const Vec3 start = land(&frame.camera, size, probe->forward, kiln_sub(probe->origin, frame.camera.origin));
    return (Facing){card, kiln_add(start, (Vec3){size / 2.0, size / 2.0, 0}),
                    land(&frame.camera, size, probe->forward, probe->right),
                    land(&frame.camera, size, probe->forward, probe->up)};
}

CardView kiln_cards_view(const ImpostorCards *cards, uint32_t probe, uint32_t line_count) {
    assert(cards->frames->count % 2 == 0 && cards->frames->count / 2 <= KILN_MAX_PLANES);
    CardView view = {cards->frames, .camera = kiln_probe_camera(probe)};
    Box seen = KILN_EMPTY_BOX;
    view.camera.origin = cards->frames->axis;
    for (uint32_t pair = 0; pair < cards->frames->count / 2; pair++) {
        view.facings[pair] = face(cards, pair, &view.camera, &seen);
    }
    const Vec3 size = kiln_box_size(&seen);
    view.corner = seen.low;
    view.scale = (Vec3){size.x * 0x1p-32, size.y / line_count, 0};
    view.line_area = size.x * size.y / line_count;
    return view;
}

// A Fibonacci lattice, as the columns of a grid would all hit a thin pole or all miss it.
static Vec3 place_of_line(const CardView *view, uint32_t line) {
    return (Vec3){view->corner.x + view->scale.x * (uint32_t)(line * 2654435769U),
                  view->corner.y + view->scale.y * (line + 0.5), 0};
}

Vec3 kiln_cards_line(const CardView *view, uint32_t line) {
    const Vec3 place = place_of_line(view, line);
    const Camera *camera = &view->camera;
    return kiln_add(camera->origin, kiln_add(kiln_scale(camera->right, place.x), kiln_scale(camera->up, place.y)));
}

uint32_t kiln_cards_cross(const CardView *view, uint32_t line, Crossing crossings[KILN_MAX_PLANES]) {
    const Frames *frames = view->frames;
    const uint32_t size = frames->size;
    const uint8_t cutoff = kiln_frames_cutoff(frames);
    const Vec3 place = place_of_line(view, line);
    uint32_t count = 0;
    for (const Facing *facing = view->facings; facing < view->facings + frames->count / 2; facing++) {
        const Vec3 at =
            kiln_add(facing->start, kiln_add(kiln_scale(facing->across, place.x), kiln_scale(facing->up, place.y)));
        if (facing->card != KILN_NONE && at.x >= 0 && at.y >= 0 && at.x < size && at.y < size) {
            const uint32_t texel = (uint32_t)at.y * size + (uint32_t)at.x;
            crossings[count] = (Crossing){facing->card, texel, at.z};
            count += frames->items[facing->card].albedo.rgba[(size_t)texel * 4 + 3] >= cutoff;
        }
    }
    return count;
}

// Added to the mean squared error in area, so that cards are left plain unless a change does some good.
static const double FLAT_PAIR_COST = 0.004;
static const double THINNING_COST = 0.00001; // for each rank
static const double STRETCH_COST = 0.3;      // times the square of how far it is from this,
static const double PLAIN_STRETCH = 1.04;    // which makes up for seeing the nearest card at a slant

enum {
    LINES = 64 * 64 // for each probe
};

typedef struct LineRanks {
    uint8_t ranks[KILN_MAX_PLANES]; // of the texel that a line of sight meets on each pair
} LineRanks;

typedef struct ProbeLines {
    LineRanks *items; // those that meet any
    uint32_t count;
    double area; // of each
} ProbeLines;

static ProbeLines look_at_cards(const ImpostorCards *cards, uint32_t probe, Arena *arena) {
    const CardView view = kiln_cards_view(cards, probe, LINES);
    ProbeLines lines = {KILN_ALLOC(arena, LineRanks, LINES), .area = view.line_area};
    for (uint32_t line = 0; lines.items && line < LINES; line++) {
        Crossing crossings[KILN_MAX_PLANES];
        const uint32_t count = kiln_cards_cross(&view, line, crossings);
        LineRanks *ranks_met = &lines.items[lines.count];
        memset(ranks_met->ranks, KILN_RANK_COUNT, sizeof ranks_met->ranks);
        for (const Crossing *met = crossings; met < crossings + count; met++) {
            ranks_met->ranks[met->card / 2] = cards->ranks[met->card][met->texel];
        }
        lines.count += count > 0;
    }
    return lines;
}

typedef struct Trial {
    const ViewProbes *probes;
    ImpostorCards cards;
    ProbeLines seen[KILN_PROBE_COUNT];
    double cost;
} Trial;

// Adds one probe's error to the cost of each number of ranks that the pairs from `first` to `end` could keep.
static void weigh_probe(const Trial *trial, uint32_t probe, uint32_t first, uint32_t end, double *costs) {
    const ProbeLines *seen = &trial->seen[probe];
    uint32_t from_kept[KILN_RANK_COUNT + 2] = {0};
    for (const LineRanks *ranks_met = seen->items; ranks_met < seen->items + seen->count; ranks_met++) {
        uint32_t needed = KILN_RANK_COUNT + 1;
        for (uint32_t pair = 0; pair < trial->cards.frames->count / 2; pair++) {
            const uint32_t rank = ranks_met->ranks[pair];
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
static void choose_ranks(Trial *trial, uint32_t first, uint32_t end) {
    assert(first <= end && end <= KILN_MAX_PLANES);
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
        choose_ranks(trial, 0, flat);
        choose_ranks(trial, flat, flat + 1);
    }
    for (uint32_t pair = flat; ok && pair-- > 0;) {
        choose_ranks(trial, pair, pair + 1);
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
        frames->items[card].camera = stretched_camera(cards, card);
        for (size_t i = 0; i < (size_t)frames->size * frames->size; i++) {
            uint8_t *alpha = &frames->items[card].albedo.rgba[i * 4 + 3];
            *alpha = cards->ranks[card][i] < cards->kept[card / 2] ? *alpha : 0;
        }
    }
    cards->stretch = 1;
    frames->count -= cards->kept[frames->count / 2 - 1] ? 0 : 2;
}

bool kiln_cards_fit(const Work *work, Model model, const MeanMaterial *mean_material, Frames *frames) {
    Arena scratch = {0};
    ImpostorCards cards = {.frames = frames};
    ViewProbes probes;
    rank_cards(&cards, &scratch);
    bool ok = !scratch.failed && kiln_probes_render(work, model, mean_material, &scratch, &probes);
    if (ok && probes.mean_area > 0 && (ok = choose_shape(work, &probes, &cards, &scratch))) {
        apply_shape(&cards);
        ok = kiln_cards_match(work, &probes, &cards);
    }
    frames->columns = frames->count / 2;
    kiln_arena_free(&scratch);
    return ok;
}
