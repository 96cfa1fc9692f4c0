// Chooses the table and multiplier from which a transcoder makes the alpha of ETC2.
#include "ktx2/uastc/lanes.h"

#include <float.h>

enum {
    TABLE_COUNT = 16,
    CONSTANT_ALPHA_HINTS = 13 | 1 << 4, // required by the format
};

// The upper four modifiers of each table. For each, m, the table also has -1 - m.
static const uint8_t MODIFIERS[TABLE_COUNT][4] = {
    {2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10},
    {3, 6, 7, 10}, {2, 4, 7, 10}, {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
    {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8},
};

typedef struct Alphas {
    VecF values[UASTC_TEXELS];
    VecF least;
    VecF most;
} Alphas;

static void load_alphas(const UastcChunk *chunk, const BlockBatch *batch, Alphas *alphas) {
    VecI texels[UASTC_TEXELS];
    batch_load(batch, chunk->decoded, texels);
    alphas->least = vec_splat(255);
    alphas->most = vec_splat(0);
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        alphas->values[i] = texel_channel(texels[i], UASTC_ALPHA);
        alphas->least = vec_min(alphas->least, alphas->values[i]);
        alphas->most = vec_max(alphas->most, alphas->values[i]);
    }
}

// The palette is symmetric, so each texel is compared with the half on its side. Clamping can only bring the last
// entry closer, which is what keeps the 0 and 255 of a cut-out exact.
KILN_INLINE VecF table_error(const Alphas *alphas, const uint8_t modifiers[4], VecF multiplier) {
    const float span = 2.0F * (float)modifiers[3] + 1;
    const VecF base = vec_round(alphas->least + (alphas->most - alphas->least) * (((float)modifiers[3] + 1) / span));
    const VecF middle = base - multiplier * 0.5F;
    VecF reaches[4];
    for (size_t m = 0; m < 4; m++) {
        reaches[m] = multiplier * ((float)modifiers[m] + 0.5F);
    }
    const VecF reach_down = vec_min(reaches[3], middle);
    const VecF reach_up = vec_min(reaches[3], 255 - middle);
    VecF error = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const VecF distance = vec_abs(alphas->values[i] - middle);
        VecF miss = vec_abs(distance - vec_select(alphas->values[i] < middle, reach_down, reach_up));
        for (size_t m = 0; m < 3; m++) {
            miss = vec_min(miss, vec_abs(distance - reaches[m]));
        }
        error += miss * miss;
    }
    return error;
}

static VecI choose_hints(const Alphas *alphas) {
    const VecF range = alphas->most - alphas->least;
    // A wider palette costs nothing at the ends when both clamp.
    const VecF round_up = vec_select(range == 255, vec_splat(0.499F), vec_splat(0));
    VecF least = vec_splat(FLT_MAX);
    VecI best = {0};
    for (int32_t table = 0; table < TABLE_COUNT; table++) {
        const float span = 2.0F * (float)MODIFIERS[table][3] + 1;
        const VecF multiplier = vec_clamp(vec_round(range * (1 / span) + round_up), 1, 15);
        const VecF error = table_error(alphas, MODIFIERS[table], multiplier);
        best = vec_select_int(error < least, table | vec_to_int(multiplier) << 4, best);
        least = vec_min(error, least);
    }
    return best;
}

void KILN_SIMD_NAME(kiln_uastc_hint_eac)(UastcChunk *chunk, const UastcQueue *queue) {
    for (uint32_t first = 0; first < queue->count; first += KILN_LANES) {
        const BlockBatch batch = batch_at(queue, first);
        Alphas alphas;
        load_alphas(chunk, &batch, &alphas);
        const VecI varies = alphas.most > alphas.least;
        const VecI constant = (VecI){0} + CONSTANT_ALPHA_HINTS;
        const VecI hints = vec_mask_bits(varies) ? vec_select_int(varies, choose_hints(&alphas), constant) : constant;
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            chunk->best[batch.blocks[lane]].eac_hints = (uint8_t)hints[lane];
        }
    }
}
