// How far a block of 4x4 decoded texels is from its source. Encoders measure this while they have both at hand.
#pragma once

#include "image/image.h"

#include <string.h>

enum {
    KILN_BLOCK_SAMPLES = 64, // 16 texels of RGBA
};

// In levels of a byte.
typedef struct BlockError {
    uint32_t color; // the sum of squares over red, green and blue
    uint32_t alpha; // the same for alpha
    uint32_t peak;  // the largest in any channel
} BlockError;

// A block that overhangs the image repeats its edge.
static inline void kiln_block_load(const Bitmap *bitmap, size_t column, size_t row,
                                   uint8_t texels[KILN_BLOCK_SAMPLES]) {
    for (size_t y = 0; y < 4; y++) {
        const uint8_t *line = bitmap->rgba + KILN_MIN(row * 4 + y, bitmap->height - 1) * bitmap->width * 4;
        if (column * 4 + 4 <= bitmap->width) {
            memcpy(texels + y * 16, line + column * 16, 16);
            continue;
        }
        for (size_t x = 0; x < 4; x++) {
            memcpy(texels + y * 16 + x * 4, line + KILN_MIN(column * 4 + x, bitmap->width - 1) * 4, 4);
        }
    }
}

// Where alpha is opacity, an error of colour counts as far as the source's texel shows.
static inline BlockError kiln_block_error(const uint8_t source[KILN_BLOCK_SAMPLES],
                                          const uint8_t decoded[KILN_BLOCK_SAMPLES], bool alpha_is_opacity) {
    uint8_t gaps[KILN_BLOCK_SAMPLES];
    for (size_t i = 0; i < KILN_BLOCK_SAMPLES; i++) {
        gaps[i] = (uint8_t)(KILN_MAX(source[i], decoded[i]) - KILN_MIN(source[i], decoded[i]));
    }
    if (alpha_is_opacity) {
        uint8_t weights[KILN_BLOCK_SAMPLES];
        for (size_t i = 0; i < KILN_BLOCK_SAMPLES; i += 4) {
            const uint32_t texel = (kiln_load_u32(source + i) >> 24) * 0x010101U | 0xFF000000U;
            memcpy(weights + i, &texel, sizeof texel);
        }
        for (size_t i = 0; i < KILN_BLOCK_SAMPLES; i++) {
            gaps[i] = (uint8_t)((uint16_t)(gaps[i] * weights[i] + 127) / 255);
        }
    }
    uint32_t total = 0;
    uint8_t peak = 0;
    for (size_t i = 0; i < KILN_BLOCK_SAMPLES; i++) {
        total += (uint32_t)(gaps[i] * gaps[i]);
        peak = KILN_MAX(peak, gaps[i]);
    }
    uint32_t alpha = 0;
    for (size_t i = 0; i < KILN_BLOCK_SAMPLES; i += 4) {
        const uint32_t gap = kiln_load_u32(gaps + i) >> 24;
        alpha += gap * gap;
    }
    return (BlockError){total - alpha, alpha, peak};
}
