// Separable resampling in linear light. A strip is filtered tile by tile, down and then across, so that its working
// rows fit the cache and the stack.
#include "image/resample.h"

#include "base/simd.h"

#include <assert.h>
#include <math.h>

enum {
    TILE_WIDTH = 64,
    TEXELS_PER_VECTOR = KILN_LANES / 4,
    COLUMN_BATCH = 4 * TEXELS_PER_VECTOR, // texels filtered down at once, to hide the latency of an addition
    MAX_SPAN = (TILE_WIDTH * KILN_FILTER_MAX_SHRINK + KILN_FILTER_MAX_TAPS + 8) / 8 * 8,
};

// Added to the weight of every texel, so that a wholly transparent area keeps its colour.
static const float MIN_OPACITY = 0x1p-20F;

// A little over a half, so that an exact tie rounds up whatever the rounding errors of the sums.
static const float ROUNDING = 0.501F;

typedef union SpanRow {
    LinearTexel texels[MAX_SPAN];
    VecF vectors[MAX_SPAN / TEXELS_PER_VECTOR];
} SpanRow;

typedef struct Tile {
    uint32_t left; // output texels
    uint32_t width;
    uint32_t span_start; // the positions in `across.source` that they read
    uint32_t span;
} Tile;

static void load_bytes(const ImageResampling *step, const uint8_t *row, const Tile *tile, LinearTexel *texels) {
    const uint32_t *columns = step->across.source + tile->span_start;
    const float *unit = step->transfer->unit;
    const float *color = step->kind == TEXEL_COLOR ? step->transfer->light : unit;
    const bool weighted = step->alpha_is_opacity;
    for (size_t x = 0, span = tile->span; x < span; x++) {
        const uint8_t *rgba = row + (size_t)columns[x] * 4;
        if (weighted) {
            texels[x] =
                (LinearTexel){color[rgba[0]], color[rgba[1]], color[rgba[2]], 1} * (unit[rgba[3]] + MIN_OPACITY);
        } else {
            texels[x] = (LinearTexel){color[rgba[0]], color[rgba[1]], color[rgba[2]], unit[rgba[3]]};
        }
    }
}

static void load_row(const ImageResampling *step, const Tile *tile, uint32_t position, SpanRow *row) {
    const size_t start = (size_t)step->down.source[position] * step->from.bitmap.width;
    if (step->from.linear) {
        for (uint32_t x = 0; x < tile->span; x++) {
            row->texels[x] = step->from.linear[start + step->across.source[tile->span_start + x]];
        }
    } else {
        load_bytes(step, step->from.bitmap.rgba + start * 4, tile, row->texels);
    }
    for (uint32_t x = tile->span; x % COLUMN_BATCH; x++) {
        row->texels[x] = (LinearTexel){0};
    }
}

static void filter_down(const AxisFilter *down, size_t y, const SpanRow *ring, size_t span, SpanRow *out) {
    const size_t taps = down->taps;
    const float *weights = down->weights + y * taps;
    const VecF *rows[KILN_FILTER_MAX_TAPS];
    for (size_t tap = 0; tap < taps; tap++) {
        rows[tap] = ring[(down->first[y] + tap) % KILN_FILTER_MAX_TAPS].vectors;
    }
    for (size_t i = 0; i * TEXELS_PER_VECTOR < span; i += 4) {
        VecF sums[4] = {0};
        for (size_t tap = 0; tap < taps; tap++) {
            for (size_t k = 0; k < 4; k++) {
                sums[k] += rows[tap][i + k] * weights[tap];
            }
        }
        for (size_t k = 0; k < 4; k++) {
            out->vectors[i + k] = sums[k];
        }
    }
}

static inline void filter_across_taps(const AxisFilter *across, const Tile *tile, size_t taps, const SpanRow *row,
                                      LinearTexel *out) {
    for (size_t x = 0; x < tile->width; x++) {
        const LinearTexel *texels = row->texels + (across->first[tile->left + x] - tile->span_start);
        const float *weights = across->weights + (tile->left + x) * taps;
        LinearTexel sum = {0};
        for (size_t tap = 0; tap < taps; tap++) {
            sum += texels[tap] * weights[tap];
        }
        out[x] = sum;
    }
}

static void filter_across(const AxisFilter *across, const Tile *tile, const SpanRow *row, LinearTexel *out) {
    // Halving is nearly all the work, and a constant count lets the compiler unroll it.
    const size_t halving_taps = (size_t)4 * KILN_FILTER_LOBES;
    if (across->taps == halving_taps) {
        filter_across_taps(across, tile, halving_taps, row, out);
    } else {
        filter_across_taps(across, tile, across->taps, row, out);
    }
}

// The filter's negative lobes can make alpha negative; the quotient is then still the colour of the texels nearby.
static inline LinearTexel remove_weight(LinearTexel texel) {
    LinearTexel straight = texel[3] != 0 ? texel / texel[3] : texel;
    straight[3] = texel[3];
    return straight;
}

static inline LinearTexel renormalise(LinearTexel texel) {
    const LinearTexel vector = texel * 2 - 1;
    const float length = sqrtf(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
    // Normals that cancel to less than one step of a byte have no direction, so the surface's own is used.
    LinearTexel unit = length > 2.0F / 255 ? vector * (0.5F / length) + 0.5F : (LinearTexel){0.5F, 0.5F, 1};
    unit[3] = texel[3];
    return unit;
}

static inline LinearTexel saturate(LinearTexel texel) {
    const LinearTexel one = {1, 1, 1, 1};
    const Int4 over = texel > one;
    return (LinearTexel)(((Int4)texel & (texel > 0) & ~over) | ((Int4)one & over));
}

static void store_bytes(const ImageResampling *step, const LinearTexel *texels, size_t count, uint8_t *restrict rgba) {
    for (size_t x = 0; x < count; x++) {
        LinearTexel texel = step->alpha_is_opacity ? remove_weight(texels[x]) : texels[x];
        texel = saturate(step->kind == TEXEL_NORMAL ? renormalise(texel) : texel);
        const Int4 bytes = __builtin_convertvector(texel * 255 + ROUNDING, Int4);
        for (size_t channel = 0; channel < 3; channel++) {
            rgba[x * 4 + channel] = step->kind == TEXEL_COLOR ? kiln_transfer_to_srgb(step->transfer, texel[channel])
                                                              : (uint8_t)bytes[channel];
        }
        rgba[x * 4 + 3] = (uint8_t)bytes[3];
    }
}

static void resample_tile(const ImageResampling *step, const Tile *tile, uint32_t top, uint32_t bottom) {
    assert(tile->span <= MAX_SPAN && step->down.taps <= KILN_FILTER_MAX_TAPS);
    SpanRow ring[KILN_FILTER_MAX_TAPS];
    SpanRow column_sums;
    LinearTexel texels[TILE_WIDTH];
    uint32_t loaded = step->down.first[top];
    for (uint32_t y = top; y < bottom; y++) {
        for (; loaded < step->down.first[y] + step->down.taps; loaded++) {
            load_row(step, tile, loaded, &ring[loaded % KILN_FILTER_MAX_TAPS]);
        }
        const size_t start = (size_t)y * step->to.bitmap.width + tile->left;
        LinearTexel *out = step->to.linear ? step->to.linear + start : texels;
        filter_down(&step->down, y, ring, tile->span, &column_sums);
        filter_across(&step->across, tile, &column_sums, out);
        store_bytes(step, out, tile->width, step->to.bitmap.rgba + start * 4);
    }
}

void KILN_SIMD_NAME(kiln_resample_strip)(void *resampling, size_t strip) {
    const ImageResampling *step = resampling;
    const Bitmap *to = &step->to.bitmap;
    const uint32_t top = (uint32_t)strip * KILN_RESAMPLE_STRIP_ROWS;
    for (uint32_t left = 0; left < to->width; left += TILE_WIDTH) {
        Tile tile = {left, KILN_MIN(to->width - left, TILE_WIDTH), step->across.first[left], 0};
        tile.span = step->across.first[left + tile.width - 1] + step->across.taps - tile.span_start;
        resample_tile(step, &tile, top, KILN_MIN(top + KILN_RESAMPLE_STRIP_ROWS, to->height));
    }
}
