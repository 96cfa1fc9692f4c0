// A pyramid of each channel's least and greatest value.
#include "image/contrast.h"

#include <math.h>
#include <string.h>

// Each channel's greatest value, and then the complement of its least, so that joining is one maximum.
typedef struct Range {
    uint8_t bounds[8];
} Range;

static inline Range join(Range a, Range b) {
    for (size_t i = 0; i < sizeof a.bounds; i++) {
        a.bounds[i] = KILN_MAX(a.bounds[i], b.bounds[i]);
    }
    return a;
}

// The texels that a cell touches, of which there is at least one.
static size_t first_texel(size_t cell, size_t size) {
    return cell * size / KILN_CONTRAST_SIDE;
}

static size_t end_texel(size_t cell, size_t size) {
    return ((cell + 1) * size + KILN_CONTRAST_SIDE - 1) / KILN_CONTRAST_SIDE;
}

// `lows` and `highs` have room for a row of texels.
static void measure_row(const Bitmap *bitmap, size_t row, uint8_t *restrict lows, uint8_t *restrict highs,
                        Range *ranges) {
    const size_t size = (size_t)bitmap->width * 4;
    memset(lows, 255, size);
    memset(highs, 0, size);
    for (size_t y = first_texel(row, bitmap->height); y < end_texel(row, bitmap->height); y++) {
        const uint8_t *texels = bitmap->rgba + y * size;
        for (size_t i = 0; i < size; i++) {
            lows[i] = KILN_MIN(texels[i], lows[i]);
            highs[i] = KILN_MAX(texels[i], highs[i]);
        }
    }
    for (size_t cell = 0; cell < KILN_CONTRAST_SIDE; cell++) {
        Range range = {{0}};
        for (size_t x = first_texel(cell, bitmap->width); x < end_texel(cell, bitmap->width); x++) {
            const uint32_t words[] = {kiln_load_u32(highs + x * 4), ~kiln_load_u32(lows + x * 4)};
            Range own;
            memcpy(&own, words, sizeof own);
            range = join(range, own);
        }
        ranges[cell] = range;
    }
}

// Neighbours wrap round the edges, as a sampler may.
static void fill_level(const Range *ranges, size_t side, uint8_t *cells) {
    const size_t mask = side - 1;
    for (size_t y = 0; y < side; y++) {
        Range columns[KILN_CONTRAST_SIDE];
        for (size_t x = 0; x < side; x++) {
            columns[x] = join(ranges[y * side + x],
                              join(ranges[((y - 1) & mask) * side + x], ranges[((y + 1) & mask) * side + x]));
        }
        for (size_t x = 0; x < side; x++) {
            const Range range = join(columns[x], join(columns[(x - 1) & mask], columns[(x + 1) & mask]));
            int widest = 0;
            for (size_t channel = 0; channel < 4; channel++) {
                widest = KILN_MAX(range.bounds[channel] + range.bounds[4 + channel] - 255, widest);
            }
            cells[y * side + x] = (uint8_t)widest;
        }
    }
}

const ContrastMap *kiln_contrast_map(const Bitmap *bitmap, Arena *arena) {
    Arena scratch = {0};
    Range *ranges = KILN_ALLOC(&scratch, Range, (size_t)KILN_CONTRAST_SIDE * KILN_CONTRAST_SIDE);
    uint8_t *rows = KILN_ALLOC(&scratch, uint8_t, (size_t)bitmap->width * 8);
    ContrastMap *map = ranges && rows ? KILN_ALLOC(arena, ContrastMap, 1) : NULL;
    for (size_t row = 0; map && row < KILN_CONTRAST_SIDE; row++) {
        measure_row(bitmap, row, rows, rows + (size_t)bitmap->width * 4, ranges + row * KILN_CONTRAST_SIDE);
    }
    for (size_t side = KILN_CONTRAST_SIDE, start = 0; map && side > 0; start += side * side, side /= 2) {
        fill_level(ranges, side, map->cells + start);
        for (size_t y = 0; y < side / 2; y++) {
            for (size_t x = 0; x < side / 2; x++) {
                const Range *first = ranges + 2 * (y * side + x);
                ranges[y * (side / 2) + x] = join(join(first[0], first[1]), join(first[side], first[side + 1]));
            }
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return map;
}

static uint32_t cell_at(float coordinate, uint32_t side, EdgeMode edge) {
    const float scaled = fabsf(coordinate) < 1e6F ? coordinate * (float)side : 0;
    const int32_t cell = (int32_t)scaled - (scaled < 0);
    if (edge == EDGE_CLAMP) {
        return cell < 0 ? 0 : KILN_MIN((uint32_t)cell, side - 1);
    }
    return (edge == EDGE_MIRROR && (uint32_t)cell & side ? ~(uint32_t)cell : (uint32_t)cell) & (side - 1);
}

uint8_t kiln_contrast_at(const ContrastMap *map, const float uv[2], float radius, EdgeMode edge_x, EdgeMode edge_y) {
    uint32_t side = KILN_CONTRAST_SIDE;
    uint32_t start = 0;
    for (; side > 1 && !(radius * (float)side <= 1); side /= 2) {
        start += side * side;
    }
    return map->cells[start + cell_at(uv[1], side, edge_y) * side + cell_at(uv[0], side, edge_x)];
}
