// A block's texels in the metric's space, and what each step of a palette would cost them. Only *.simd.c includes this.
// A lane is a texel, and whatever is summed across lanes is an integer, so the width changes no result.
#pragma once

#include "base/simd.h"
#include "ktx2/etc1s/model.h"

#include <string.h>

enum {
    VECTORS = 16 / KILN_LANES,
    ERROR_SCALE = 4, // integer errors count in quarters
};

typedef struct Texels {
    uint32_t words[16];
} Texels;

typedef union Floats16 {
    VecF vectors[VECTORS];
    float values[16];
} Floats16;

typedef struct Block {
    Floats16 axes[3];
} Block;

typedef union StepErrors {
    VecI vectors[4][VECTORS];
    int32_t values[4][16];
} StepErrors;

// Edge texels are repeated. Alpha becomes grey.
KILN_INLINE Texels read_texels(const Slice *slice, size_t column, size_t row) {
    Texels texels;
    kiln_block_load(slice->bitmap, column, row, (uint8_t *)texels.words);
    for (size_t i = 0; i < 16; i++) {
        texels.words[i] = slice->is_alpha ? (texels.words[i] >> 24) * 0x010101 : texels.words[i] & 0xFFFFFF;
    }
    return texels;
}

KILN_INLINE void convert_texels(const Metric *metric, const Texels *texels, Block *block) {
    for (size_t v = 0; v < VECTORS; v++) {
        VecI words;
        memcpy(&words, texels->words + v * KILN_LANES, sizeof words);
        const VecF color[] = {vec_to_float(words & 255), vec_to_float(words >> 8 & 255), vec_to_float(words >> 16)};
        for (size_t axis = 0; axis < 3; axis++) {
            const float *weights = metric->axes[axis];
            block->axes[axis].vectors[v] = color[0] * weights[0] + color[1] * weights[1] + color[2] * weights[2];
        }
    }
}

// Returns whether it is alpha.
KILN_INLINE bool load_block(const Etc1sModel *model, uint32_t number, Block *block) {
    const Slice *slice = kiln_slice_of(model, number);
    const Texels texels = read_texels(slice, (number - slice->first_block) % slice->columns,
                                      (number - slice->first_block) / slice->columns);
    convert_texels(&model->metric, &texels, block);
    return slice->is_alpha;
}

KILN_INLINE int32_t sum_lanes(VecI vector) {
    int32_t sum = 0;
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        sum += vector[lane];
    }
    return sum;
}

// Returns the error with the best step for each texel.
KILN_INLINE int32_t measure_steps(const Block *block, const Endpoint *endpoint, StepErrors *errors) {
    VecI total = {0};
    for (size_t v = 0; v < VECTORS; v++) {
        VecF least = vec_splat(1e9F);
        for (size_t step = 0; step < 4; step++) {
            const VecF gap[] = {block->axes[0].vectors[v] - endpoint->palette[step][0],
                                block->axes[1].vectors[v] - endpoint->palette[step][1],
                                block->axes[2].vectors[v] - endpoint->palette[step][2]};
            const VecF error = (gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]) * (float)ERROR_SCALE;
            errors->vectors[step][v] = vec_to_int(error);
            least = vec_min(least, error);
        }
        total += vec_to_int(least);
    }
    return sum_lanes(total);
}

KILN_INLINE uint32_t best_selector(const StepErrors *errors) {
    uint32_t selector = 0;
    for (size_t v = 0; v < VECTORS; v++) {
        VecI least = errors->vectors[0][v];
        VecI best = {0};
        for (int32_t step = 1; step < 4; step++) {
            const VecI is_less = errors->vectors[step][v] < least;
            least = vec_select_int(is_less, errors->vectors[step][v], least);
            best = vec_select_int(is_less, step - (VecI){0}, best);
        }
        for (size_t lane = 0; lane < KILN_LANES; lane++) {
            selector |= (uint32_t)best[lane] << (v * KILN_LANES + lane) * 2;
        }
    }
    return selector;
}

KILN_INLINE void find_pattern(const Block *block, const Endpoint *endpoint, Floats16 *pattern, float *reach) {
    *reach = KILN_MAX((endpoint->palette[3][0] - endpoint->palette[0][0]) * 0.5F, 1);
    for (size_t v = 0; v < VECTORS; v++) {
        pattern->vectors[v] =
            vec_clamp((block->axes[0].vectors[v] - (endpoint->palette[0][0] + *reach)) * (1 / *reach), -1.25F, 1.25F);
    }
}

void KILN_SIMD_NAME(kiln_etc1s_choose)(const Etc1sModel *model, const BlockStrip *strip);
