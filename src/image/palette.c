// Finds flat colours by comparing each texel with its neighbours, and resizes without mixing them.
#include "image/palette.h"

#include "image/mips.h"

#include <string.h>

enum {
    MAX_SAMPLED_ROWS = 64,
    MIN_REPEATED_PERCENT = 90,
};

void kiln_resize_nearest(const Bitmap *from, const Bitmap *to) {
    uint8_t *texel = to->rgba;
    for (size_t y = 0; y < to->height; y++) {
        const uint8_t *row = from->rgba + (y * 2 + 1) * from->height / ((size_t)to->height * 2) * from->width * 4;
        for (size_t x = 0; x < to->width; x++, texel += 4) {
            memcpy(texel, row + (x * 2 + 1) * from->width / ((size_t)to->width * 2) * 4, 4);
        }
    }
}

// Colours mix at the mip whose texels are wider than the largest power of two that divides every border's position.
uint32_t kiln_count_unmixed_mips(const Bitmap *bitmap) {
    const size_t stride = (size_t)bitmap->width * 4;
    uint32_t borders = 1U << (KILN_MAX_MIP_LEVELS - 1);
    for (uint32_t y = 0; y < bitmap->height && borders % 2 == 0; y++) {
        const uint8_t *row = bitmap->rgba + y * stride;
        if (y > 0 && memcmp(row, row - stride, stride) == 0) {
            continue;
        }
        borders |= y | (y ? bitmap->height : 0);
        for (size_t x = 1; x < bitmap->width; x++) {
            borders |= kiln_load_u32(row + x * 4) != kiln_load_u32(row + x * 4 - 4) ? (uint32_t)x | bitmap->width : 0;
        }
    }
    return (uint32_t)__builtin_ctz(borders);
}

bool kiln_is_flat_art(const Bitmap *bitmap) {
    const size_t stride = (size_t)bitmap->width * 4;
    const size_t step = (bitmap->height / MAX_SAMPLED_ROWS) | 1; // odd, so as not to fall in with a grid
    size_t count = 0;
    size_t across = 0;
    size_t down = 0;
    for (size_t y = 1; y < bitmap->height; y += step) {
        const uint8_t *row = bitmap->rgba + y * stride;
        for (const uint8_t *texel = row + 4; texel < row + stride; texel += 4, count++) {
            across += kiln_load_u32(texel) == kiln_load_u32(texel - 4);
            down += kiln_load_u32(texel) == kiln_load_u32(texel - stride);
        }
    }
    return KILN_MAX(across, down) * 100 >= count * MIN_REPEATED_PERCENT;
}
