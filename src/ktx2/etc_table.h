// Chooses the ETC1 table for half a block in each lane, given its base colour. Like a transcoder, it picks each
// texel's step by luma.
#pragma once

#include "base/simd.h"
#include "ktx2/etc.h"
#include "ktx2/unroll.h"

#include <float.h>
#include <string.h>

enum {
    HALF_TEXELS = 8
};

typedef struct Half {
    VecI rgba[HALF_TEXELS];
    VecF luma[HALF_TEXELS];
    VecF grey[HALF_TEXELS]; // the sum of the channels
    VecF mean[3];
} Half;

typedef struct TableChoice {
    VecI hints;
    VecF error;
} TableChoice;

KILN_INLINE VecF luma_of(const VecF rgb[3]) {
    return rgb[0] * (54.0F / 256) + rgb[1] * (183.0F / 256) + rgb[2] * (19.0F / 256);
}

// Leaves clamping out. The error lacks the texels' own squares, which are the same for every choice.
static inline TableChoice choose_table(const Half *half, const VecF base[3]) {
    const VecF base_luma = luma_of(base);
    const VecF base_grey = base[0] + base[1] + base[2];
    VecF distances[HALF_TEXELS];
    VecI pulls[HALF_TEXELS]; // a count of one in the low bits, under how far the texel lies the way that its step goes
    VecI all = {0};
    for (size_t i = 0; i < HALF_TEXELS; i++) {
        const VecF luma = half->luma[i] - base_luma;
        const VecF grey = half->grey[i] - base_grey;
        distances[i] = vec_abs(luma);
        pulls[i] = vec_to_int((VecF)((VecI)grey ^ ((VecI)luma & INT32_MIN)) * 16 + 1);
        all += pulls[i];
    }
    const VecF all_pull = vec_to_float(all >> 4);
    TableChoice best = {.error = vec_splat(FLT_MAX)};
    KILN_UNROLL(8)
    for (int32_t table = 0; table < ETC_TABLE_COUNT; table++) {
        const float small = ETC_STEPS[table][0];
        const float large = ETC_STEPS[table][1];
        VecI far = {0};
        for (size_t i = 0; i < HALF_TEXELS; i++) {
            far += pulls[i] & (distances[i] > (small + large) / 2);
        }
        const VecF error = 3 * HALF_TEXELS * small * small - 2 * small * all_pull +
                           3 * (large * large - small * small) * vec_to_float(far & 15) -
                           2 * (large - small) * vec_to_float(far >> 4);
        best.hints = vec_select_int(error < best.error, (VecI){0} + table, best.hints);
        best.error = vec_min(error, best.error);
    }
    for (size_t c = 0; c < 3; c++) {
        best.error += base[c] * (base[c] - 2 * half->mean[c]) * (float)HALF_TEXELS;
    }
    return best;
}

// The small step in the low byte.
KILN_INLINE VecI steps_of(VecI table) {
    uint16_t steps[ETC_TABLE_COUNT];
    memcpy(steps, ETC_STEPS, sizeof steps);
    return vec_look_up(steps, table);
}

// Exact but for a term that is the same for every table. Texels start at the darkest colour of the palette, and
// those above each threshold move up to the next.
static inline VecF clamped_error(const Half *half, const VecF base[3], VecI table) {
    const VecI steps = steps_of(table);
    const VecF small = vec_to_float(steps & 255);
    const VecF large = vec_to_float(steps >> 8);
    const VecF offsets[4] = {-large, -small, small, large};
    VecF below[3] = {0};
    VecF error = {0};
    KILN_UNROLL(4)
    for (size_t rank = 0; rank < 4; rank++) {
        VecF color[3];
        for (size_t c = 0; c < 3; c++) {
            color[c] = vec_clamp(base[c] + offsets[rank], 0, 255);
        }
        const VecF threshold = (luma_of(below) + luma_of(color)) * 0.5F;
        VecI red_blue = {0}; // two sums to a word
        VecI green_count = {0};
        for (size_t i = 0; i < HALF_TEXELS; i++) {
            const VecI moves = rank == 0 ? (VecI){0} - 1 : half->luma[i] >= threshold;
            red_blue += half->rgba[i] & 0x00FF00FF & moves;
            green_count += ((half->rgba[i] >> 8 & 255) | 1 << 16) & moves;
        }
        const VecI sums[3] = {red_blue & 0xFFFF, green_count & 0xFFFF, red_blue >> 16};
        const VecF count = vec_to_float(green_count >> 16);
        for (size_t c = 0; c < 3; c++) {
            error += (color[c] - below[c]) * ((color[c] + below[c]) * count - vec_to_float(sums[c] + sums[c]));
            below[c] = color[c];
        }
    }
    return error;
}

// Near black and white the next table can be better, because its large step stops at the limit.
KILN_INLINE VecI widen_table(const Half *half, const VecF base[3], VecI table) {
    const VecF darkest = vec_min(vec_min(base[0], base[1]), base[2]);
    const VecF brightest = vec_max(vec_max(base[0], base[1]), base[2]);
    const VecI wider = table - (table < ETC_TABLE_COUNT - 1);
    const VecI clamps = vec_to_float(steps_of(wider) >> 8) > vec_min(darkest, 255 - brightest);
    if (!vec_mask_bits(clamps)) {
        return table;
    }
    return vec_select_int(clamps & (clamped_error(half, base, wider) < clamped_error(half, base, table)), wider, table);
}
