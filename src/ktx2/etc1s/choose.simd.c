// Chooses each block's endpoint and selector by error plus the price of sending them. A strip starts with an empty
// history and nothing above it, which only makes its first choices a little dearer than it thinks.
#include "ktx2/etc1s/block.h"
#include "ktx2/etc1s/history.h"
#include "ktx2/unroll.h"

#include <assert.h>
#include <math.h>

enum {
    NEAR_DELTAS = 2, // either side of the last endpoint
    MAX_CANDIDATES = ETC1S_NEIGHBOURS + 3 + 2 * NEAR_DELTAS,
    GROUPS_SEARCHED = 4,
};

typedef struct Candidate {
    StepErrors errors;
    uint16_t endpoint;
    int32_t error; // with free selectors
    float bits;
} Candidate;

typedef struct Chooser {
    Block block;
    Candidate candidates[MAX_CANDIDATES];
    size_t candidate_count;
    const Etc1sModel *model;
    History history;
    uint32_t last_endpoint;
    uint32_t predicted[FROM_DELTA]; // KILN_NONE at an edge
    float lambda;                   // the error that a bit is worth
    bool is_alpha;
    bool is_in_run;
} Chooser;

KILN_INLINE void offer_endpoint(Chooser *chooser, uint32_t number) {
    const Etc1sModel *model = chooser->model;
    bool is_new = number < model->endpoint_count && (!chooser->is_alpha || model->endpoints[number].is_grey);
    for (size_t i = 0; i < chooser->candidate_count; i++) {
        is_new &= chooser->candidates[i].endpoint != number;
    }
    if (!is_new) {
        return;
    }
    Candidate *candidate = &chooser->candidates[chooser->candidate_count++];
    const uint32_t delta =
        number - chooser->last_endpoint + (number < chooser->last_endpoint ? model->endpoint_count : 0);
    candidate->endpoint = (uint16_t)number;
    candidate->error = measure_steps(&chooser->block, &model->endpoints[number], &candidate->errors);
    candidate->bits = model->prices.predictions[FROM_DELTA] + model->prices.deltas[delta];
    for (size_t from = FROM_DELTA; from-- > 0;) {
        candidate->bits = chooser->predicted[from] == number ? model->prices.predictions[from] : candidate->bits;
    }
}

static const Candidate *gather_endpoints(Chooser *chooser, uint32_t leaf, bool starts_run) {
    const Etc1sModel *model = chooser->model;
    chooser->candidate_count = 0;
    for (size_t from = 0; from < FROM_DELTA; from++) {
        offer_endpoint(chooser, chooser->predicted[from]);
    }
    for (size_t i = 0; i < ETC1S_NEIGHBOURS; i++) {
        offer_endpoint(chooser, model->neighbours[leaf][i]);
    }
    for (uint32_t delta = 1; delta <= NEAR_DELTAS; delta++) {
        offer_endpoint(chooser, chooser->last_endpoint + delta);
        offer_endpoint(chooser, chooser->last_endpoint - delta);
    }
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < chooser->candidate_count; i++) {
        least = KILN_MIN(least, chooser->candidates[i].error);
    }
    // Between one rate for the whole image, which gives the best PSNR, and one in step with each block's own error,
    // which spares gradients.
    chooser->lambda = model->rate_weight * sqrtf(((float)least + 16) * model->typical_error);
    // The blocks that repeat this one will share its price.
    chooser->lambda *= starts_run ? 0.125F : 1;
    const Candidate *best = chooser->candidates;
    for (const Candidate *other = best + 1; other < chooser->candidates + chooser->candidate_count; other++) {
        best = (float)other->error + chooser->lambda * other->bits < (float)best->error + chooser->lambda * best->bits
                   ? other
                   : best;
    }
    return best;
}

static void find_nearest_groups(const SelectorGroups *groups, const Floats16 *pattern,
                                uint32_t nearest[GROUPS_SEARCHED]) {
    float distances[GROUPS_SEARCHED];
    for (size_t i = 0; i < GROUPS_SEARCHED; i++) {
        distances[i] = INFINITY;
        nearest[i] = KILN_NONE;
    }
    for (size_t first = 0; first < groups->count; first += KILN_LANES) {
        VecF sums[2] = {0};
        memcpy(&sums[0], groups->centres + (size_t)16 * groups->count + first, sizeof sums[0]);
        for (size_t texel = 0; texel < 16; texel++) {
            VecF centres;
            memcpy(&centres, groups->centres + texel * groups->count + first, sizeof centres);
            sums[texel % 2] -= centres * (2 * pattern->values[texel]);
        }
        const VecF distance = sums[0] + sums[1];
        for (uint32_t lanes = vec_mask_bits(distance < distances[GROUPS_SEARCHED - 1]); lanes; lanes &= lanes - 1) {
            float carried = distance[__builtin_ctz(lanes)];
            uint32_t group = (uint32_t)first + (uint32_t)__builtin_ctz(lanes);
            bool has_passed = false;
            for (size_t i = 0; i < GROUPS_SEARCHED; i++) {
                const float kept = distances[i];
                const uint32_t kept_group = nearest[i];
                has_passed |= carried < kept;
                distances[i] = has_passed ? carried : kept;
                nearest[i] = has_passed ? group : kept_group;
                carried = has_passed ? kept : carried;
                group = has_passed ? kept_group : group;
            }
        }
    }
}

// The cheapest selector so far, in each lane.
typedef struct BestSelectors {
    int32_t errors[16][4]; // for each texel and step
    float lambda;
    VecI costs;
    VecI numbers;
} BestSelectors;

KILN_INLINE void try_selectors(BestSelectors *best_so_far, const uint32_t *selectors, const float *bits, VecI numbers,
                               VecI is_present) {
    VecU steps;
    VecF prices;
    memcpy(&steps, selectors, sizeof steps);
    memcpy(&prices, bits, sizeof prices);
    VecI costs = vec_to_int(prices * best_so_far->lambda);
    KILN_UNROLL(16)
    for (size_t texel = 0; texel < 16; texel++) {
        costs += vec_pick_of_four(best_so_far->errors[texel], (VecI)(steps >> texel * 2));
    }
    // Of equals the lowest number wins, in whichever lane it is.
    const VecI wins = is_present & ((costs < best_so_far->costs) |
                                    ((costs == best_so_far->costs) & (numbers < best_so_far->numbers)));
    best_so_far->costs = vec_select_int(wins, costs, best_so_far->costs);
    best_so_far->numbers = vec_select_int(wins, numbers, best_so_far->numbers);
}

// Its cost above its number.
KILN_INLINE uint64_t cheapest(const BestSelectors *best_so_far) {
    uint64_t best = UINT64_MAX;
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        const uint64_t rank = (uint64_t)best_so_far->costs[lane] << 32 | (uint32_t)best_so_far->numbers[lane];
        best = KILN_MIN(best, rank);
    }
    return best;
}

static void try_history(const Chooser *chooser, BestSelectors *best_so_far) {
    float bits[ETC1S_HISTORY];
    int32_t numbers[ETC1S_HISTORY];
    uint32_t selectors[ETC1S_HISTORY];
    memcpy(bits, chooser->model->prices.history, sizeof bits);
    bits[0] = chooser->is_in_run ? 0.5F : bits[0];
    for (size_t slot = 0; slot < ETC1S_HISTORY; slot++) {
        numbers[slot] = chooser->history.selectors[slot];
        selectors[slot] = chooser->model->selectors[chooser->history.selectors[slot]];
    }
    for (size_t slot = 0; slot < ETC1S_HISTORY; slot += KILN_LANES) {
        VecI vector;
        memcpy(&vector, numbers + slot, sizeof vector);
        try_selectors(best_so_far, selectors + slot, bits + slot, vector, ~(VecI){0});
    }
}

KILN_INLINE void try_range(const Etc1sModel *model, BestSelectors *best_so_far, uint32_t first, uint32_t end) {
    static const int32_t LANES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    VecI lanes;
    memcpy(&lanes, LANES, sizeof lanes);
    for (; first < end; first += KILN_LANES) {
        try_selectors(best_so_far, model->selectors + first, model->prices.selectors + first, lanes + (int32_t)first,
                      lanes < (int32_t)(end - first));
    }
}

static uint16_t choose_selector(const Chooser *chooser, const Candidate *candidate) {
    const Etc1sModel *model = chooser->model;
    BestSelectors best_so_far;
    best_so_far.lambda = chooser->lambda;
    best_so_far.costs = best_so_far.numbers = INT32_MAX - (VecI){0};
    for (size_t texel = 0; texel < 16; texel++) {
        for (size_t step = 0; step < 4; step++) {
            best_so_far.errors[texel][step] = candidate->errors.values[step][texel];
        }
    }
    try_history(chooser, &best_so_far);
    // Hardly anything outside the history costs fewer bits than this.
    if ((float)(cheapest(&best_so_far) >> 32) > (float)candidate->error + chooser->lambda * 8) {
        Floats16 pattern;
        float reach;
        uint32_t nearest[GROUPS_SEARCHED];
        find_pattern(&chooser->block, &model->endpoints[candidate->endpoint], &pattern, &reach);
        find_nearest_groups(&model->groups, &pattern, nearest);
        try_range(model, &best_so_far, 0, ETC1S_FLAT_SELECTORS);
        for (size_t i = 0; i < GROUPS_SEARCHED && nearest[i] != KILN_NONE; i++) {
            try_range(model, &best_so_far, model->groups.first[nearest[i]], model->groups.first[nearest[i] + 1]);
        }
    }
    return (uint16_t)cheapest(&best_so_far);
}

// With the selector settled, another endpoint may be the better one.
static uint16_t choose_endpoint_again(const Chooser *chooser, uint32_t selector) {
    union {
        VecI vectors[VECTORS];
        int32_t values[16];
    } steps;
    for (size_t i = 0; i < 16; i++) {
        steps.values[i] = (int32_t)(selector >> i * 2 & 3);
    }
    uint16_t best = 0;
    float least = INFINITY;
    for (const Candidate *candidate = chooser->candidates; candidate < chooser->candidates + chooser->candidate_count;
         candidate++) {
        if ((float)candidate->error + chooser->lambda * candidate->bits >= least) {
            continue;
        }
        VecI sum = {0};
        for (size_t v = 0; v < VECTORS; v++) {
            for (int32_t step = 0; step < 4; step++) {
                sum += (steps.vectors[v] == step) & candidate->errors.vectors[step][v];
            }
        }
        const float cost = (float)sum_lanes(sum) + chooser->lambda * candidate->bits;
        best = cost < least ? candidate->endpoint : best;
        least = KILN_MIN(cost, least);
    }
    return best;
}

static void choose_row(Chooser *chooser, const Slice *slice, uint32_t row, bool has_above) {
    const Etc1sModel *model = chooser->model;
    BlockChoice *choice = model->choices + slice->first_block + (size_t)row * slice->columns;
    Texels before = {0};
    uint32_t repeats = 0;
    for (uint32_t column = 0; column < slice->columns; column++, choice++) {
        const Texels texels = read_texels(slice, column, row);
        repeats = column && memcmp(&texels, &before, sizeof texels) == 0 ? repeats + 1 : 0;
        before = texels;
        // The first of a run may have made do with its neighbour's endpoint.
        if (repeats > 1) {
            choice->endpoint = choice[-1].endpoint;
            choice->selector = choice[-1].selector;
        } else {
            chooser->predicted[FROM_LEFT] = column ? choice[-1].endpoint : KILN_NONE;
            chooser->predicted[FROM_ABOVE] = has_above ? (choice - slice->columns)->endpoint : KILN_NONE;
            chooser->predicted[FROM_ABOVE_LEFT] =
                has_above && column ? (choice - slice->columns - 1)->endpoint : KILN_NONE;
            convert_texels(&model->metric, &texels, &chooser->block);
            choice->selector = choose_selector(chooser, gather_endpoints(chooser, choice->leaf, repeats > 0));
            choice->endpoint = choose_endpoint_again(chooser, model->selectors[choice->selector]);
        }
        chooser->last_endpoint = choice->endpoint;
        chooser->is_in_run = kiln_history_send(&chooser->history, choice->selector) == 0;
    }
}

void KILN_SIMD_NAME(kiln_etc1s_choose)(const Etc1sModel *model, const BlockStrip *strip) {
    assert(strip->first_row < strip->end_row && strip->end_row <= strip->slice->rows);
    assert(model->groups.count % KILN_LANES == 0);
    Chooser chooser = {.model = model, .is_alpha = strip->slice->is_alpha};
    for (uint32_t row = strip->first_row; row < strip->end_row; row++) {
        choose_row(&chooser, strip->slice, row, row > strip->first_row);
    }
}
