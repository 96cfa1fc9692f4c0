// Predicts what each trial would cost from the covariance of a block's texels, without encoding it.
#include "ktx2/uastc/lanes.h"
#include "ktx2/unroll.h"

#include <assert.h>

// Sums over texels, all exact: of each channel, and of each product of two (the second not above the first).
typedef struct Moments {
    VecF sums[4];
    VecF products[4][4];
} Moments;

// Squared distances from the mean, split by the line that fits best.
typedef struct Variance {
    VecF along;
    VecF across;
} Variance;

// sums += sign * other, where the sign is a constant.
KILN_INLINE void add_moments(Moments *sums, const Moments *other, float sign, uint32_t channels) {
    for (uint32_t a = 0; a < channels; a++) {
        sums->sums[a] += sign * other->sums[a];
        for (uint32_t b = 0; b <= a; b++) {
            sums->products[a][b] += sign * other->products[a][b];
        }
    }
}

KILN_INLINE void texel_moments(VecI texel, uint32_t channels, Moments *moments) {
    for (uint32_t a = 0; a < channels; a++) {
        moments->sums[a] = texel_channel(texel, a);
        for (uint32_t b = 0; b <= a; b++) {
            moments->products[a][b] = moments->sums[a] * moments->sums[b];
        }
    }
}

// Leaves the products about the mean.
KILN_INLINE void center(Moments *moments, uint32_t texel_count, uint32_t channels) {
    const float fraction = 1.0F / (float)texel_count;
    for (uint32_t a = 0; a < channels; a++) {
        const VecF mean = moments->sums[a] * fraction;
        for (uint32_t b = 0; b <= a; b++) {
            moments->products[a][b] -= mean * moments->sums[b];
        }
    }
}

// The largest eigenvalue follows from the trace and the sum of squares, exactly when at most two are not zero.
KILN_INLINE Variance split_variance(const Moments *centered, uint32_t channels, uint32_t left_out) {
    VecF trace = {0};
    VecF diagonal = {0};
    VecF off_diagonal = {0};
    for (uint32_t a = 0; a < channels; a++) {
        if (a == left_out) {
            continue;
        }
        trace += centered->products[a][a];
        diagonal += centered->products[a][a] * centered->products[a][a];
        for (uint32_t b = 0; b < a; b++) {
            if (b != left_out) {
                off_diagonal += centered->products[a][b] * centered->products[a][b];
            }
        }
    }
    const VecF gap = vec_sqrt(vec_max(2 * diagonal + 4 * off_diagonal - trace * trace, vec_splat(0)));
    return (Variance){(trace + gap) * 0.5F, (trace - gap) * 0.5F};
}

KILN_INLINE VecF predict(const UastcTrial *trial, Variance variance) {
    return variance.across + variance.along * trial->spread + trial->noise;
}

// Such a block has its texels at the ends of its line, and loses nothing to the rounding of weights.
KILN_INLINE VecI has_two_colors(const VecI texels[UASTC_TEXELS]) {
    VecI other = texels[0];
    for (size_t i = 1; i < UASTC_TEXELS; i++) {
        other = vec_select_int(texels[i] == texels[0], other, texels[i]);
    }
    VecI all = (VecI){0} - 1;
    for (size_t i = 1; i < UASTC_TEXELS; i++) {
        all &= (texels[i] == texels[0]) | (texels[i] == other);
    }
    return all;
}

KILN_INLINE void estimate_whole(UastcChunk *chunk, const BlockBatch *batch, const UastcPlan *plan, uint32_t channels) {
    VecI texels[UASTC_TEXELS];
    batch_load(batch, chunk->source, texels);
    Moments total;
    texel_moments(texels[0], channels, &total);
    for (size_t i = 1; i < UASTC_TEXELS; i++) {
        Moments texel;
        texel_moments(texels[i], channels, &texel);
        add_moments(&total, &texel, 1, channels);
    }
    center(&total, UASTC_TEXELS, channels);
    Variance one_plane = split_variance(&total, channels, KILN_NONE);
    one_plane.along = vec_keep(~has_two_colors(texels), one_plane.along);
    Variance two_planes[4];
    KILN_UNROLL(4)
    for (uint32_t channel = 0; channel < channels; channel++) {
        two_planes[channel] = split_variance(&total, channels, channel);
        two_planes[channel].along += total.products[channel][channel];
    }
    for (uint32_t t = 0; t < plan->whole_count; t++) {
        const UastcTrial *trial = &plan->trials[t];
        const VecF cost =
            predict(trial, UASTC_MODES[trial->mode].planes == 2 ? two_planes[trial->plane_channel] : one_plane);
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            chunk->estimates[t][batch->blocks[lane]] = cost[lane];
        }
    }
}

// Sums the smaller subset and gets the other by subtraction.
KILN_INLINE Variance pattern_variance(const Moments *texels, const Moments *total, uint32_t members,
                                      uint32_t channels) {
    members ^= __builtin_popcount(members) > UASTC_TEXELS / 2 ? 0xFFFFU : 0;
    Moments inside = {0};
    uint32_t count = 0;
    for (; members; members &= members - 1, count++) {
        add_moments(&inside, &texels[__builtin_ctz(members)], 1, channels);
    }
    Moments outside = {0};
    add_moments(&outside, total, 1, channels);
    add_moments(&outside, &inside, -1, channels);
    center(&inside, count, channels);
    center(&outside, UASTC_TEXELS - count, channels);
    const Variance first = split_variance(&inside, channels, KILN_NONE);
    const Variance second = split_variance(&outside, channels, KILN_NONE);
    return (Variance){first.along + second.along, first.across + second.across};
}

KILN_INLINE void estimate_split(UastcChunk *chunk, const BlockBatch *batch, const UastcPlan *plan, uint32_t channels) {
    VecI texels[UASTC_TEXELS];
    batch_load(batch, chunk->source, texels);
    Moments moments[UASTC_TEXELS];
    Moments total = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        texel_moments(texels[i], channels, &moments[i]);
        add_moments(&total, &moments[i], 1, channels);
    }
    const uint16_t *patterns = kiln_uastc_two_subset_patterns();
    Variance variances[UASTC_TWO_SUBSET_PATTERNS];
    for (size_t p = 0; p < UASTC_TWO_SUBSET_PATTERNS; p++) {
        variances[p] = pattern_variance(moments, &total, patterns[p], channels);
    }
    for (uint32_t t = plan->whole_count; t < plan->count; t++) {
        VecF least = predict(&plan->trials[t], variances[0]);
        VecI best = {0};
        for (int32_t p = 1; p < UASTC_TWO_SUBSET_PATTERNS; p++) {
            const VecF cost = predict(&plan->trials[t], variances[p]);
            best = vec_select_int(cost < least, (VecI){0} + p, best);
            least = vec_min(cost, least);
        }
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            chunk->estimates[t][batch->blocks[lane]] = least[lane];
            chunk->patterns[t][batch->blocks[lane]] = (uint8_t)best[lane];
        }
    }
}

void KILN_SIMD_NAME(kiln_uastc_estimate_whole)(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan) {
    assert(plan->channels == 3 || plan->channels == 4);
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const BlockBatch batch = batch_at(queue, first);
        if (plan->channels == 3) {
            estimate_whole(chunk, &batch, plan, 3);
        } else {
            estimate_whole(chunk, &batch, plan, 4);
        }
    }
}

void KILN_SIMD_NAME(kiln_uastc_estimate_split)(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan) {
    assert(plan->channels == 3 || plan->channels == 4);
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const BlockBatch batch = batch_at(queue, first);
        if (plan->channels == 3) {
            estimate_split(chunk, &batch, plan, 3);
        } else {
            estimate_split(chunk, &batch, plan, 4);
        }
    }
}
