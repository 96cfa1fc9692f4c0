// Fills empty texels by pull-push interpolation, after Gortler et al., "The Lumigraph" (1996).
#include "image/dilate.h"

#include "image/mips.h"

#include <assert.h>
#include <string.h>

// The coarse texel weighs the fine ones of its square and of the ring around that, so no side is favoured.
static void pull_texel(const Bitmap *fine, size_t x, size_t y, uint8_t *texel) {
    uint32_t sums[3] = {0};
    uint32_t weight = 0;
    for (size_t v = y ? y * 2 - 1 : 0; v < KILN_MIN(y * 2 + 3, fine->height); v++) {
        for (size_t u = x ? x * 2 - 1 : 0; u < KILN_MIN(x * 2 + 3, fine->width); u++) {
            const uint8_t *from = fine->rgba + (v * fine->width + u) * 4;
            weight += from[3];
            for (int c = 0; c < 3; c++) {
                sums[c] += (uint32_t)from[c] * from[3];
            }
        }
    }
    for (int c = 0; c < 3; c++) {
        texel[c] = (uint8_t)(weight ? (sums[c] + weight / 2) / weight : 128);
    }
    texel[3] = (uint8_t)((weight + 15) / 16);
}

static void push(const Bitmap *coarse, const Bitmap *fine) {
    assert(coarse->width == (fine->width + 1) / 2 && coarse->height == (fine->height + 1) / 2);
    for (size_t y = 0; y < fine->height; y++) {
        for (size_t x = 0; x < fine->width; x++) {
            uint8_t *texel = fine->rgba + (y * fine->width + x) * 4;
            if (texel[3] == 0) {
                memcpy(texel, coarse->rgba + (y / 2 * coarse->width + x / 2) * 4, 3);
            }
        }
    }
}

bool kiln_dilate(const Bitmap *bitmap) {
    Arena scratch = {0};
    MipChain chain = {1, {*bitmap}};
    for (const Bitmap *fine = chain.levels; !scratch.failed && (fine->width > 1 || fine->height > 1); fine++) {
        Bitmap coarse = {(fine->width + 1) / 2, (fine->height + 1) / 2, NULL};
        coarse.rgba = kiln_arena_alloc(&scratch, (size_t)coarse.width * coarse.height, 4);
        for (size_t y = 0; coarse.rgba && y < coarse.height; y++) {
            for (size_t x = 0; x < coarse.width; x++) {
                pull_texel(fine, x, y, coarse.rgba + (y * coarse.width + x) * 4);
            }
        }
        chain.levels[chain.count++] = coarse;
    }
    const bool ok = !scratch.failed;
    for (uint32_t level = chain.count - 1; ok && level > 0; level--) {
        push(&chain.levels[level], &chain.levels[level - 1]);
    }
    kiln_arena_free(&scratch);
    return ok;
}
