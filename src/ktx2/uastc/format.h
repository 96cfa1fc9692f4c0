// The UASTC block format, from the Khronos Data Format Specification.
#pragma once

#include "base/common.h"

enum {
    UASTC_BLOCK_BYTES = 16,
    UASTC_TEXELS = 16,
    UASTC_MODE_COUNT = 19,
    UASTC_MODE_SOLID = 8,
    UASTC_MODE_OWN_PATTERNS = 7,
    UASTC_TWO_SUBSET_PATTERNS = 30,
    UASTC_ALPHA = 3, // the channel's index
};

// The values that an endpoint can take, by their number.
typedef enum UastcRange {
    UASTC_RANGE_12,
    UASTC_RANGE_16,
    UASTC_RANGE_32,
    UASTC_RANGE_40,
    UASTC_RANGE_48,
    UASTC_RANGE_160,
    UASTC_RANGE_192,
    UASTC_RANGE_256,
    UASTC_RANGE_COUNT,
} UastcRange;

// An endpoint's code is a digit of the given base, above some plain bits.
typedef struct UastcCoding {
    uint8_t base; // 1, 3 or 5
    uint8_t bits;
    uint8_t digits_per_group;
    uint8_t group_bits[6]; // by the number of digits in the group
} UastcCoding;

static const UastcCoding UASTC_CODINGS[UASTC_RANGE_COUNT] = {
    [UASTC_RANGE_12] = {3, 2, 5, {0, 2, 4, 5, 7, 8}},
    [UASTC_RANGE_16] = {1, 4, 1, {0}},
    [UASTC_RANGE_32] = {1, 5, 1, {0}},
    [UASTC_RANGE_40] = {5, 3, 3, {0, 3, 5, 7}},
    [UASTC_RANGE_48] = {3, 4, 5, {0, 2, 4, 5, 7, 8}},
    [UASTC_RANGE_160] = {5, 5, 3, {0, 3, 5, 7}},
    [UASTC_RANGE_192] = {3, 6, 5, {0, 2, 4, 5, 7, 8}},
    [UASTC_RANGE_256] = {1, 8, 1, {0}},
};

typedef struct UastcMode {
    uint8_t prefix;
    uint8_t prefix_bits;
    uint8_t components; // 2 is grey and alpha
    uint8_t subsets;
    uint8_t planes;
    uint8_t weight_bits;
    UastcRange range;
} UastcMode;

// In the header, so that code for one mode folds to constants.
static const UastcMode UASTC_MODES[UASTC_MODE_COUNT] = {
    [0] = {0x01, 4, 3, 1, 1, 4, UASTC_RANGE_192},  [1] = {0x35, 6, 3, 1, 1, 2, UASTC_RANGE_256},
    [2] = {0x1D, 5, 3, 2, 1, 3, UASTC_RANGE_16},   [3] = {0x03, 5, 3, 3, 1, 2, UASTC_RANGE_12},
    [4] = {0x13, 5, 3, 2, 1, 2, UASTC_RANGE_40},   [5] = {0x0B, 5, 3, 1, 1, 3, UASTC_RANGE_256},
    [6] = {0x1B, 5, 3, 1, 2, 2, UASTC_RANGE_160},  [7] = {0x07, 5, 3, 2, 1, 2, UASTC_RANGE_40},
    [8] = {0x17, 5, 4, 0, 0, 0, UASTC_RANGE_256},  [9] = {0x0F, 5, 4, 2, 1, 2, UASTC_RANGE_16},
    [10] = {0x02, 3, 4, 1, 1, 4, UASTC_RANGE_48},  [11] = {0x00, 2, 4, 1, 2, 2, UASTC_RANGE_48},
    [12] = {0x06, 3, 4, 1, 1, 3, UASTC_RANGE_192}, [13] = {0x1F, 5, 4, 1, 2, 1, UASTC_RANGE_256},
    [14] = {0x0D, 5, 4, 1, 1, 2, UASTC_RANGE_256}, [15] = {0x05, 7, 2, 1, 1, 4, UASTC_RANGE_256},
    [16] = {0x15, 6, 2, 2, 1, 2, UASTC_RANGE_256}, [17] = {0x25, 6, 2, 1, 2, 2, UASTC_RANGE_256},
    [18] = {0x09, 4, 3, 1, 1, 5, UASTC_RANGE_32},
};

// Modes 10 to 12 have no room for the ETC1 bias or the second BC1 hint.
static inline bool kiln_uastc_has_bias(uint32_t mode) {
    return mode < 10 || mode > 12;
}

// The channel that holds a mode's nth component.
static inline uint32_t kiln_uastc_channel(const UastcMode *mode, uint32_t component) {
    return mode->components == 2 ? component * UASTC_ALPHA : component;
}

// From 0 to 64.
static inline uint32_t kiln_uastc_weight(uint32_t index, uint32_t bits) {
    static const uint32_t REPLICATE[6] = {0, 63 * 16, 21 * 16, 9 * 16, 17 * 4, 33};
    const uint32_t six_bits = index * REPLICATE[bits] / 16;
    return six_bits + (six_bits > 32);
}

static inline uint32_t kiln_uastc_interpolate(uint32_t low, uint32_t high, uint32_t weight) {
    return ((low * (64 - weight) + high * weight) * 257 + 32) >> 14;
}

// Zero for a mode of one subset.
uint32_t kiln_uastc_pattern_count(uint32_t mode);

// The texels of a subset, one bit each in raster order.
uint32_t kiln_uastc_subset_texels(uint32_t mode, uint32_t pattern, uint32_t subset);

// The second subset of each pattern of modes 2, 4, 9 and 16.
const uint16_t *kiln_uastc_two_subset_patterns(void);

uint8_t kiln_uastc_endpoint_value(UastcRange range, uint32_t code);
