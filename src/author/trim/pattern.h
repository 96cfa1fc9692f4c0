// The built-in strips, and what they are painted with. Lengths are in metres, with Y up.
#pragma once

#include "author/trim/tile.h"
#include "base/float4.h"

#include <math.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    KILN_SHEET_METRES = 4
};

// Red, green and blue in sRGB, and alpha.
typedef Float4 Rgba;

#define RGB(hex) ((Rgba){((hex) >> 16) / 255.0F, ((hex) >> 8 & 255) / 255.0F, ((hex)&255) / 255.0F, 1})

// Where a texel is, and three noises there, each from -1 to 1 and repeating with the tile.
typedef struct PatternSpot {
    uint32_t seed;
    float x;
    float y;
    float broad;
    float fine;
    float grain; // differs from texel to texel
} PatternSpot;

typedef struct PatternTexel {
    Rgba color;
    float relief;
    float occlusion;
    float roughness;
    float metalness;
} PatternTexel;

typedef PatternTexel SurfacePainter(const PatternSpot *spot);
// Paints a square cell of a tile that starts out clear.
typedef void CardPainter(const PatternTile *tile, uint32_t left, uint32_t seed);

// The size of a noise's largest features.
typedef struct Feature {
    float width;
    float height;
} Feature;

typedef struct Pattern {
    const char *name;
    float width; // of one repeat, or of all the cards
    float height;
    SurfacePainter *surface; // one of these two
    CardPainter *card;
    Feature broad;
    Feature fine;
} Pattern;

// In the order of the sheet.
const Pattern *kiln_patterns(size_t *count);
CardPainter kiln_paint_leaves;
CardPainter kiln_paint_needles;

// False when memory runs out.
bool kiln_pattern_paint(const Pattern *pattern, uint32_t texels_per_metre, uint64_t seed, Arena *arena,
                        PatternTile *tile);

static inline uint32_t scramble(uint32_t seed, uint32_t value) {
    uint32_t bits = (seed ^ value * 0x9E3779B1U) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 15) * 0xC2B2AE35U;
    return bits ^ bits >> 16;
}

// In [0, 1).
static inline float chance(uint32_t seed, uint32_t value) {
    return (float)(scramble(seed, value) >> 8) * 0x1p-24F;
}

// In [-1, 1).
static inline float swing(uint32_t seed, uint32_t value) {
    return chance(seed, value) * 2 - 1;
}

// Eases from 0 at `from` to 1 at `to`, which may be the smaller.
static inline float ramp(float from, float to, float value) {
    const float along = (value - from) * (1 / (to - from));
    // Clamps with no branch, which noise would make unpredictable.
    const float t = (fabsf(along) - fabsf(along - 1) + 1) * 0.5F;
    return t * t * (3 - 2 * t);
}

static inline Rgba blend(Rgba from, Rgba to, float fraction) {
    return from + (to - from) * fraction;
}

static inline void store_texel(const Bitmap *bitmap, size_t index, Rgba value) {
    const Int4 wide = __builtin_convertvector(value * 255 + 0.5F, Int4);
#ifdef __SSE2__
    const __m128i halves = _mm_packs_epi32((__m128i)wide, (__m128i)wide);
    _mm_storeu_si32(bitmap->rgba + index * 4, _mm_packus_epi16(halves, halves));
#else
    for (size_t c = 0; c < 4; c++) {
        bitmap->rgba[index * 4 + c] = (uint8_t)KILN_MIN(KILN_MAX(wide[c], 0), 255);
    }
#endif
}

// The normal of a surface that rises by these slopes to the right and upwards, as glTF stores it.
static inline Rgba normal_of_slopes(float right, float up) {
    return (Rgba){-right, -up, 1, 0} * (0.5F / sqrtf(right * right + up * up + 1)) + (Rgba){0.5F, 0.5F, 0.5F, 1};
}
