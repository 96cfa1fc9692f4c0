// The row filters of the PNG specification, section 9.
#include "image/png_rows.h"

#include <assert.h>
#include <string.h>

typedef enum RowFilter {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
} RowFilter;

// A texel depends on the one to its left, so the lanes are the channels of one texel; only the first four count.
typedef int16_t Channels __attribute__((vector_size(16)));
typedef uint8_t ChannelBytes __attribute__((vector_size(8)));
typedef uint8_t VectorBytes __attribute__((vector_size(16)));
typedef uint32_t VectorWords __attribute__((vector_size(16)));

// Texels are loaded and stored four bytes at a time, whatever their size.
static const size_t ROW_SLACK = 4;

static inline Channels load_texel(const uint8_t *texel) {
    const VectorBytes bytes = (VectorBytes)(VectorWords){kiln_load_u32(texel)};
    const VectorBytes zero = {0};
    return (Channels)__builtin_shufflevector(bytes, zero, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

static inline void store_texel(uint8_t *texel, Channels channels) {
    const ChannelBytes bytes = __builtin_convertvector(channels, ChannelBytes);
    memcpy(texel, &bytes, 4);
}

static inline Channels magnitude(Channels value) {
    const Channels sign = value >> 15;
    return (value ^ sign) - sign;
}

static inline Channels choose(Channels mask, Channels if_set, Channels if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

static inline Channels predict_paeth(Channels left, Channels above, Channels corner) {
    const Channels to_left = magnitude(above - corner);
    const Channels to_above = magnitude(left - corner);
    const Channels to_corner = magnitude(left + (above - corner - corner));
    return choose((to_left > to_above) | (to_left > to_corner), choose(to_above > to_corner, corner, above), left);
}

static void undo_sub(const uint8_t *filtered, size_t size, size_t step, uint8_t *row) {
    Channels left = {0};
    for (size_t i = 0; i < size; i += step) {
        left += load_texel(filtered + i);
        left &= 255;
        store_texel(row + i, left);
    }
}

static void undo_up(const uint8_t *filtered, const uint8_t *previous, size_t size, uint8_t *restrict row) {
    for (size_t i = 0; i < size; i++) {
        row[i] = (uint8_t)(filtered[i] + previous[i]);
    }
}

static void undo_average(const uint8_t *filtered, const uint8_t *previous, size_t size, size_t step, uint8_t *row) {
    Channels left = {0};
    for (size_t i = 0; i < size; i += step) {
        left = (load_texel(filtered + i) + ((left + load_texel(previous + i)) >> 1)) & 255;
        store_texel(row + i, left);
    }
}

static void undo_paeth(const uint8_t *filtered, const uint8_t *previous, size_t size, size_t step, uint8_t *row) {
    Channels left = {0};
    Channels corner = {0};
    for (size_t i = 0; i < size; i += step) {
        const Channels above = load_texel(previous + i);
        left = (load_texel(filtered + i) + predict_paeth(left, above, corner)) & 255;
        corner = above;
        store_texel(row + i, left);
    }
}

static void expand_row(const uint8_t *row, size_t width, uint32_t channels, uint8_t *restrict rgba) {
    const uint32_t opaque = 0xff000000U;
    if (channels == 4) {
        memcpy(rgba, row, width * 4);
    } else if (channels == 3) {
        for (size_t x = 0; x < width; x++) {
            const uint32_t texel = kiln_load_u32(row + x * 3) | opaque;
            memcpy(rgba + x * 4, &texel, 4);
        }
    } else {
        for (size_t x = 0; x < width; x++) {
            const uint32_t alpha = channels == 2 ? (uint32_t)row[x * 2 + 1] << 24 : opaque;
            const uint32_t texel = row[x * channels] * 0x010101U | alpha;
            memcpy(rgba + x * 4, &texel, 4);
        }
    }
}

size_t kiln_png_unfilter_scratch(uint32_t width) {
    return 2 * ((size_t)width * 4 + ROW_SLACK);
}

bool kiln_png_unfilter(const uint8_t *rows, uint32_t channels, uint8_t *scratch, const Bitmap *bitmap) {
    assert(channels >= 1 && channels <= 4);
    const size_t size = (size_t)bitmap->width * channels;
    for (size_t y = 0; y < bitmap->height; y++) {
        const uint8_t *filtered = rows + y * (size + 1) + 1;
        uint8_t *row = scratch + (y & 1) * (size + ROW_SLACK);
        const uint8_t *previous = scratch + (~y & 1) * (size + ROW_SLACK);
        switch (filtered[-1]) {
        case FILTER_NONE: memcpy(row, filtered, size); break;
        case FILTER_SUB: undo_sub(filtered, size, channels, row); break;
        case FILTER_UP: undo_up(filtered, previous, size, row); break;
        case FILTER_AVERAGE: undo_average(filtered, previous, size, channels, row); break;
        case FILTER_PAETH: undo_paeth(filtered, previous, size, channels, row); break;
        default: return false;
        }
        expand_row(row, bitmap->width, channels, bitmap->rgba + y * bitmap->width * 4);
    }
    return true;
}
