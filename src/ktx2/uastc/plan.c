// The modes that are worth trying, and a model of each one's error and size.
#include "ktx2/uastc/plan.h"

#include <assert.h>
#include <math.h>

typedef struct ModeSet {
    uint32_t channels;
    uint32_t rounds;
    float alpha_importance;
    float optimism;
    float split_margin; // as a multiple of the noise of the first trial with two subsets
    uint32_t count;
    struct {
        uint8_t mode;
        uint8_t plane_channel;
        float charge;
    } trials[UASTC_MAX_TRIALS];
} ModeSet;

// Modes 1, 5 and 14 leave bits unused, which compress away. Modes 9 and 16 have coarser endpoints as BC7, and so have
// 3 and 7, which are left out, like 18 with its weights. Translucent blocks often hold just two or three distinct
// values, which the estimates do not foresee, so they try more. Grey fills three channels, so alpha counts three times
// beside it.
static const ModeSet MODE_SETS[UASTC_KIND_COUNT] = {
    [UASTC_KIND_COLOR] =
        {.channels = 3,
         .rounds = 1,
         .alpha_importance = 1,
         .optimism = 0.9F,
         .split_margin = 2.5F,
         .count = 8,
         .trials = {{0, 0, 4}, {5, 0, 2}, {1, 0, 0}, {6, 0, 4}, {6, 1, 4}, {6, 2, 4}, {4, 0, 3}, {2, 0, 3}}},
    [UASTC_KIND_ALPHA] = {.channels = 4,
                          .rounds = 2,
                          .alpha_importance = 1,
                          .optimism = 0.25F,
                          .split_margin = 0.5F,
                          .count = 9,
                          .trials = {{12, 0, 3},
                                     {10, 0, 3},
                                     {14, 0, 0},
                                     {11, 3, 3},
                                     {11, 0, 3},
                                     {11, 1, 3},
                                     {11, 2, 3},
                                     {13, 3, 3},
                                     {9, 0, 40}}},
    [UASTC_KIND_GREY] = {.channels = 3,
                         .rounds = 1,
                         .alpha_importance = 1,
                         .optimism = 0.9F,
                         .split_margin = 2.5F,
                         .count = 5,
                         .trials = {{15, 0, 3}, {5, 0, 2}, {1, 0, 0}, {16, 0, 50}, {2, 0, 3}}},
    [UASTC_KIND_GREY_ALPHA] = {.channels = 4,
                               .rounds = 2,
                               .alpha_importance = 3,
                               .optimism = 0.25F,
                               .split_margin = 0.5F,
                               .count = 3,
                               .trials = {{15, 0, 1}, {17, 3, 1}, {16, 0, 50}}},
};

// How an effort changes every set. Its optimism and margin are factors.
typedef struct Effort {
    uint32_t extra_rounds;
    float optimism;
    float split_margin;
    bool quick_hints;
} Effort;

static const Effort EFFORTS[UASTC_EFFORT_COUNT] = {
    {0, 2, INFINITY, true}, {0, 1, 1, false}, {1, 0.8F, 0.6F, false}, {4, 0.3F, 0.1F, false}};

// At a strength of 1.
static const float BIT_PRICE = 4;

// Rounding to a step leaves a twelfth of its square. Fitting wins back part of that, and these fractions remain.
static const float ENDPOINT_FRACTION = 0.3F;
static const float WEIGHT_FRACTION = 0.45F;

// Unused bits are zero, and take about this fraction of their room once compressed.
static const float UNUSED_BIT_FRACTION = 0.25F;

static uint32_t bits_before_weights(uint32_t mode_index) {
    const UastcMode *mode = &UASTC_MODES[mode_index];
    const UastcCoding *coding = &UASTC_CODINGS[mode->range];
    const uint32_t hints = (kiln_uastc_has_bias(mode_index) ? 15U : 9U) + (mode->components == 3 ? 0U : 8U);
    const uint32_t layout = mode->subsets == 2 ? 5 : mode->planes == 2 && mode->components != 2 ? 2 : 0;
    const uint32_t values = 2U * mode->subsets * mode->components;
    const uint32_t digits = values / coding->digits_per_group * coding->group_bits[coding->digits_per_group] +
                            coding->group_bits[values % coding->digits_per_group];
    return mode->prefix_bits + hints + layout + digits + values * coding->bits;
}

static UastcTrial describe(uint8_t mode_index, uint8_t plane_channel, float charge, uint32_t channels) {
    const UastcMode *mode = &UASTC_MODES[mode_index];
    const UastcCoding *coding = &UASTC_CODINGS[mode->range];
    const float step = 255 / (float)((coding->base << coding->bits) - 1);
    const float weight_steps = (float)((1 << mode->weight_bits) - 1);
    const float noise = ((step * step - 1) * ENDPOINT_FRACTION + 1) / 12 * (float)(UASTC_TEXELS * channels);
    const uint32_t head = bits_before_weights(mode_index);
    const uint32_t used = head + mode->planes * (UASTC_TEXELS * (uint32_t)mode->weight_bits - mode->subsets);
    return (UastcTrial){.mode = mode_index,
                        .plane_channel = plane_channel,
                        .charge = charge,
                        .bits = (float)used + (float)(UASTC_BLOCK_BYTES * 8 - used) * UNUSED_BIT_FRACTION,
                        .borrowing_bits = (float)(((head + 7) & ~7U) + UASTC_MATCH_BITS),
                        .noise = noise,
                        .spread = WEIGHT_FRACTION / (weight_steps * weight_steps)};
}

UastcPlan kiln_uastc_plan(UastcKind kind, uint32_t effort_index, float rdo_strength) {
    assert(effort_index < UASTC_EFFORT_COUNT);
    const Effort *effort = &EFFORTS[effort_index];
    const ModeSet *set = &MODE_SETS[kind];
    UastcPlan plan = {.channels = set->channels,
                      .count = set->count,
                      .rounds = set->rounds + effort->extra_rounds,
                      .alpha_importance = set->alpha_importance,
                      .optimism = set->optimism * effort->optimism,
                      .bit_price = rdo_strength * BIT_PRICE,
                      .quick_hints = effort->quick_hints};
    for (uint32_t t = 0; t < plan.count; t++) {
        plan.trials[t] =
            describe(set->trials[t].mode, set->trials[t].plane_channel, set->trials[t].charge, plan.channels);
        plan.whole_count += UASTC_MODES[plan.trials[t].mode].subsets == 1;
    }
    assert(plan.whole_count <= UASTC_MAX_WHOLE_TRIALS);
    const UastcTrial *split = &plan.trials[plan.whole_count];
    plan.split_threshold = split->noise * set->split_margin * effort->split_margin + split->charge;
    return plan;
}
