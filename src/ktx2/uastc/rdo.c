// Minimises error plus a price for each bit. Weights end a block and are about half of it, so a block with the mode and
// weights of an earlier one ends in the same bytes whatever its endpoints, and Zstandard finds the repeat.
#include "ktx2/uastc/rdo.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    COPY_WINDOW = 32, // how many blocks back a whole block is sought
};

// Errors show most where little else varies. Bits have their full price from this standard deviation upwards, and
// never less than this fraction of it.
static const float BUSY_DEVIATION = 8;
static const float SMOOTH_FRACTION = 0.2F;

typedef struct Reuse {
    UastcChunk *chunk;
    const UastcPlan *plan;
    UastcFindMatch *find_match;
    UastcHistory histories[UASTC_MAX_WHOLE_TRIALS];
} Reuse;

// One plane's weights, from 0 to 64.
typedef struct Weights {
    int32_t values[UASTC_TEXELS];
    float mean;
    float variance; // summed over texels
} Weights;

typedef struct ChannelFit {
    uint8_t low;
    uint8_t high;
    float error;
} ChannelFit;

static void load_samples(const uint8_t *rgba, uint32_t channels, UastcSamples *samples) {
    samples->channels = channels;
    samples->variance = 0;
    for (uint32_t c = 0; c < channels; c++) {
        int32_t values[UASTC_TEXELS];
        int32_t sum = 0;
        int32_t squares = 0;
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            values[i] = (int32_t)(kiln_load_u32(rgba + i * 4) >> (8 * c) & 255);
            sum += values[i];
            squares += values[i] * values[i];
        }
        const float mean = (float)sum / UASTC_TEXELS;
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            samples->values[c][i] = (float)values[i] - mean;
        }
        samples->means[c] = mean;
        samples->variance += (float)(squares * UASTC_TEXELS - sum * sum) / UASTC_TEXELS;
    }
}

void kiln_uastc_price_bits(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan) {
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t block = queue->blocks[i];
        float fraction = 0;
        if (plan->bit_price > 0) {
            UastcSamples samples;
            load_samples(chunk->source[block], plan->channels, &samples);
            const float deviation = sqrtf(samples.variance / (float)(UASTC_TEXELS * plan->channels));
            fraction = KILN_MIN(KILN_MAX(deviation / BUSY_DEVIATION, SMOOTH_FRACTION), 1);
        }
        chunk->bit_prices[block] = plan->bit_price * fraction;
    }
}

static Weights weights_of(const UastcBlock *block, uint32_t plane) {
    Weights weights;
    int32_t sum = 0;
    int32_t squares = 0;
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const int32_t weight =
            (int32_t)kiln_uastc_weight(block->weights[plane][i], UASTC_MODES[block->mode].weight_bits);
        weights.values[i] = weight;
        sum += weight;
        squares += weight * weight;
    }
    weights.mean = (float)sum / UASTC_TEXELS;
    weights.variance = (float)(squares * UASTC_TEXELS - sum * sum) / UASTC_TEXELS;
    return weights;
}

static uint32_t second_plane_channel(const UastcTrial *trial) {
    return UASTC_MODES[trial->mode].planes == 2 ? trial->plane_channel : KILN_NONE;
}

static void remember(UastcHistory *history, const UastcBlock *block, uint32_t index) {
    const uint32_t slot = history->added % UASTC_HISTORY;
    const bool opens_group = history->added < UASTC_HISTORY && slot % UASTC_HISTORY_GROUP == 0;
    for (uint32_t plane = 0; plane < UASTC_MODES[block->mode].planes; plane++) {
        const Weights weights = weights_of(block, plane);
        const float scale = weights.variance > 0 ? 1 / sqrtf(weights.variance) : 0;
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            if (opens_group) {
                memset(&history->units[plane][i][slot], 0, sizeof(float[UASTC_HISTORY_GROUP]));
            }
            history->units[plane][i][slot] = ((float)weights.values[i] - weights.mean) * scale;
        }
    }
    history->blocks[slot] = (uint16_t)index;
    history->added++;
}

// Least squares, then the best of the four ways to round the two ends.
static ChannelFit fit_channel(const float *values, float mean, const Weights *weights, const uint16_t *neighbors) {
    float product = 0; // exact, as a sum of small sixteenths
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        product += values[i] * (float)weights->values[i];
    }
    const float slope = weights->variance > 0 ? product / weights->variance : 0;
    const float center = mean + 0.375F - mean * (0.75F / 256); // the decoder rounds dark values down
    const float low = center - slope * weights->mean;
    const uint32_t lows = neighbors[(size_t)KILN_MIN(KILN_MAX(low, 0), 255)];
    const uint32_t highs = neighbors[(size_t)KILN_MIN(KILN_MAX(low + slope * 64, 0), 255)];
    ChannelFit best = {.error = INFINITY};
    for (uint32_t choice = 0; choice < 4; choice++) {
        ChannelFit fit = {(uint8_t)(lows >> (choice % 2 * 8)), (uint8_t)(highs >> (choice / 2 * 8)), 0};
        const float fit_slope = (float)(fit.high - fit.low) / 64;
        const float shift = (float)fit.low + fit_slope * weights->mean - center;
        fit.error = shift * shift * UASTC_TEXELS + (fit_slope - slope) * (fit_slope - slope) * weights->variance;
        best = fit.error < best.error ? fit : best;
    }
    return best;
}

static float weighted_error(const UastcPlan *plan, const uint8_t *source, const uint8_t *decoded) {
    int32_t alpha_error = 0;
    for (size_t i = UASTC_ALPHA; plan->alpha_importance != 1 && i < sizeof(uint8_t[UASTC_TEXELS][4]); i += 4) {
        alpha_error += (source[i] - decoded[i]) * (source[i] - decoded[i]);
    }
    return (float)kiln_uastc_distance(source, decoded) + (float)alpha_error * (plan->alpha_importance - 1);
}

static bool keep_if_cheaper(const Reuse *reuse, uint32_t index, const UastcBlock *block, const uint8_t *decoded,
                            float charge) {
    UastcChunk *chunk = reuse->chunk;
    const float cost = weighted_error(reuse->plan, chunk->source[index], decoded) + charge;
    if (cost >= chunk->costs[index]) {
        return false;
    }
    chunk->costs[index] = cost;
    chunk->best[index] = *block;
    memcpy(chunk->decoded[index], decoded, sizeof chunk->decoded[index]);
    return true;
}

// Fits new endpoints to the weights of `block`, and decodes the result.
static void refit(const UastcTables *tables, const UastcSamples *samples, uint32_t plane_channel, UastcBlock *block,
                  uint32_t decoded[UASTC_TEXELS]) {
    const UastcMode *mode = &UASTC_MODES[block->mode];
    Weights planes[2];
    planes[0] = weights_of(block, 0);
    planes[1] = mode->planes == 2 ? weights_of(block, 1) : planes[0];
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        decoded[i] = samples->channels == 3 ? 0xFF000000 : 0;
    }
    for (uint32_t c = 0; c < samples->channels; c++) {
        const Weights *weights = &planes[c == plane_channel];
        const ChannelFit fit =
            fit_channel(samples->values[c], samples->means[c], weights, tables->neighbors[mode->range]);
        block->endpoints[0][0][c] = fit.low;
        block->endpoints[0][1][c] = fit.high;
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            decoded[i] |= kiln_uastc_interpolate(fit.low, fit.high, (uint32_t)weights->values[i]) << (8 * c);
        }
    }
}

static bool borrow_weights(const Reuse *reuse, uint32_t index, const UastcSamples *samples, uint32_t trial_index) {
    const UastcChunk *chunk = reuse->chunk;
    const UastcTrial *trial = &reuse->plan->trials[trial_index];
    const UastcHistory *history = &reuse->histories[trial_index];
    const float charge = trial->charge + trial->borrowing_bits * chunk->bit_prices[index];
    const float allowance = chunk->costs[index] - charge - trial->noise * 0.5F;
    // Borrowed weights do no better than a block's own. The trial that was fitted first has no estimate left.
    const float estimate = chunk->estimates[trial_index][index];
    const bool hopeless = estimate < INFINITY && estimate * reuse->plan->optimism + charge > chunk->costs[index];
    if (history->added == 0 || allowance <= 0 || hopeless) {
        return false;
    }
    const UastcMatch match = reuse->find_match(history, samples, second_plane_channel(trial));
    if (match.residual >= allowance) {
        return false;
    }
    UastcBlock block = chunk->best[history->blocks[match.slot]];
    uint32_t decoded[UASTC_TEXELS];
    refit(chunk->tables, samples, second_plane_channel(trial), &block, decoded);
    return keep_if_cheaper(reuse, index, &block, (const uint8_t *)decoded, charge);
}

// Hints follow from the mode and the decoded texels, so a copy gets the same ones.
static bool copy_block(const Reuse *reuse, const UastcQueue *queue, uint32_t position) {
    const UastcChunk *chunk = reuse->chunk;
    const uint32_t index = queue->blocks[position];
    const float charge = UASTC_MATCH_BITS * chunk->bit_prices[index];
    bool copied = false;
    for (uint32_t back = 1; back <= KILN_MIN(position, COPY_WINDOW); back++) {
        const uint32_t other = queue->blocks[position - back];
        copied |= keep_if_cheaper(reuse, index, &chunk->best[other], chunk->decoded[other], charge);
    }
    return copied;
}

static void reuse_for_block(Reuse *reuse, const UastcQueue *queue, uint32_t position) {
    const UastcPlan *plan = reuse->plan;
    const uint32_t index = queue->blocks[position];
    UastcSamples samples;
    load_samples(reuse->chunk->source[index], plan->channels, &samples);
    bool reused = copy_block(reuse, queue, position);
    for (uint32_t t = 0; t < plan->whole_count; t++) {
        reused |= borrow_weights(reuse, index, &samples, t);
    }
    const UastcBlock *block = &reuse->chunk->best[index];
    for (uint32_t t = 0; t < plan->whole_count && !reused; t++) {
        if (plan->trials[t].mode == block->mode && plan->trials[t].plane_channel == block->plane_channel) {
            remember(&reuse->histories[t], block, index);
        }
    }
}

void kiln_uastc_reuse(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, UastcFindMatch *find_match) {
    assert(plan->whole_count <= UASTC_MAX_WHOLE_TRIALS);
    Reuse reuse; // the histories are too large to clear
    reuse.chunk = chunk;
    reuse.plan = plan;
    reuse.find_match = find_match;
    for (size_t t = 0; t < UASTC_MAX_WHOLE_TRIALS; t++) {
        reuse.histories[t].added = 0;
    }
    for (uint32_t position = 0; position < queue->count; position++) {
        reuse_for_block(&reuse, queue, position);
    }
}
