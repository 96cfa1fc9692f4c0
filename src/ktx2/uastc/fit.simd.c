// Encodes blocks in one mode. A mode is a set of lines, one for each subset or plane, and each is fitted alone.
#include "ktx2/uastc/line.h"

#include <assert.h>

static const uint8_t IN_ORDER[4] = {0, 1, 2, 3};

static void fit_one_line(const VecI *texels, uint32_t channels, const WeightGrid *grid, Encoding *encoding) {
    if (channels == 3) {
        fit_line(texels, (SubsetShape){3, false, IN_ORDER, NULL}, grid, 0, 0, encoding);
    } else {
        fit_line(texels, (SubsetShape){4, false, IN_ORDER, NULL}, grid, 0, 0, encoding);
    }
}

static void fit_two_planes(const VecI *texels, uint32_t channels, const WeightGrid *grid, uint8_t plane_channel,
                           Encoding *encoding) {
    uint8_t others[3];
    for (uint8_t c = 0; c < 3; c++) {
        others[c] = c < plane_channel ? c : c + 1;
    }
    if (channels == 3) {
        fit_line(texels, (SubsetShape){2, false, others, NULL}, grid, 0, 0, encoding);
    } else {
        fit_line(texels, (SubsetShape){3, false, others, NULL}, grid, 0, 0, encoding);
    }
    fit_line(texels, (SubsetShape){1, false, &plane_channel, NULL}, grid, 0, 1, encoding);
}

static void fit_two_subsets(const VecI *texels, uint32_t channels, const WeightGrid *grid, VecI second_texels,
                            Encoding *encoding) {
    for (size_t subset = 0; subset < 2; subset++) {
        VecI members[UASTC_TEXELS];
        for (int i = 0; i < UASTC_TEXELS; i++) {
            members[i] = (second_texels >> i & 1) == (int32_t)subset;
        }
        if (channels == 3) {
            fit_line(texels, (SubsetShape){3, true, IN_ORDER, members}, grid, subset, 0, encoding);
        } else {
            fit_line(texels, (SubsetShape){4, true, IN_ORDER, members}, grid, subset, 0, encoding);
        }
    }
}

static void keep_winners(UastcChunk *chunk, const BlockBatch *batch, const UastcPlan *plan, uint32_t trial_index,
                         const Encoding *encoding) {
    const UastcTrial *trial = &plan->trials[trial_index];
    // Losing lanes are stored too, here, which is cheaper than branching.
    UastcBlock lost_block;
    uint8_t lost_texels[UASTC_TEXELS * 4];
    uint8_t *blocks[KILN_LANES];
    uint8_t *decoded[KILN_LANES];
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        const uint32_t index = batch->blocks[lane];
        const float cost = encoding->error[lane] + kiln_uastc_charge(chunk, trial, index);
        const bool wins = cost < chunk->costs[index];
        chunk->costs[index] = KILN_MIN(cost, chunk->costs[index]);
        UastcBlock *const block_choices[2] = {&lost_block, &chunk->best[index]};
        uint8_t *const texel_choices[2] = {lost_texels, chunk->decoded[index]};
        UastcBlock *block = block_choices[wins];
        block->mode = trial->mode;
        block->plane_channel = trial->plane_channel;
        block->pattern = trial_index < plan->whole_count ? 0 : chunk->patterns[trial_index][index];
        blocks[lane] = (uint8_t *)block;
        decoded[lane] = texel_choices[wins];
    }
    const VecI endpoints[4] = {encoding->endpoints[0][0], encoding->endpoints[0][1], encoding->endpoints[1][0],
                               encoding->endpoints[1][1]};
    vec_store_columns(blocks, offsetof(UastcBlock, endpoints), endpoints);
    vec_store_columns(blocks, offsetof(UastcBlock, weights[0]), encoding->weights[0]);
    vec_store_columns(blocks, offsetof(UastcBlock, weights[1]), encoding->weights[1]);
    for (size_t i = 0; i < UASTC_TEXELS; i += 4) {
        vec_store_columns(decoded, i * 4, encoding->decoded + i);
    }
}

static VecI second_subsets(const UastcChunk *chunk, const BlockBatch *batch, uint32_t trial) {
    VecI patterns = {0};
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        patterns[lane] = chunk->patterns[trial][batch->blocks[lane]];
    }
    return vec_look_up(kiln_uastc_two_subset_patterns(), patterns);
}

// Grey blocks need no code of their own: equal channels go through equal arithmetic and stay equal.
void KILN_SIMD_NAME(kiln_uastc_fit)(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, uint32_t trial) {
    const UastcMode *mode = &UASTC_MODES[plan->trials[trial].mode];
    assert(trial < plan->count && mode->subsets == (trial < plan->whole_count ? 1 : 2));
    const WeightGrid grid = grid_of(chunk->tables, plan, mode);
    const VecI opaque = byte_at((VecI){0} + (plan->channels == 3 ? 255 : 0), UASTC_ALPHA);
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const BlockBatch batch = batch_at(queue, first);
        VecI texels[UASTC_TEXELS];
        batch_load(&batch, chunk->source, texels);
        Encoding encoding;
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            encoding.decoded[i] = opaque;
        }
        for (size_t i = 0; i < 4; i++) {
            encoding.weights[0][i] = encoding.weights[1][i] = (VecI){0};
            encoding.endpoints[i / 2][i % 2] = opaque;
        }
        encoding.error = vec_splat(0);
        if (mode->subsets == 2) {
            fit_two_subsets(texels, plan->channels, &grid, second_subsets(chunk, &batch, trial), &encoding);
        } else if (mode->planes == 2) {
            fit_two_planes(texels, plan->channels, &grid, plan->trials[trial].plane_channel, &encoding);
        } else {
            fit_one_line(texels, plan->channels, &grid, &encoding);
        }
        keep_winners(chunk, &batch, plan, trial, &encoding);
    }
}
