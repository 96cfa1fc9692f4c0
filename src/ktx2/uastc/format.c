// UASTC's subset patterns and endpoint values, from the Khronos Data Format Specification.
#include "ktx2/uastc/format.h"

#include <assert.h>

// Subset 0 has the texels that are not listed.
static const uint16_t TWO_SUBSETS[UASTC_TWO_SUBSET_PATTERNS] = {
    0xCCCC, 0x8888, 0x1111, 0xECC8, 0x377F, 0xFEEC, 0x0137, 0x137F, 0xC800, 0x0013,
    0xFE80, 0x17FF, 0x0017, 0x00FF, 0xFFF0, 0x0FFF, 0xFF71, 0x8EFF, 0x08CE, 0x008C,
    0x7310, 0xCEFF, 0x7331, 0x088C, 0xCEEF, 0x6666, 0xF00F, 0x5555, 0x0F0F, 0x36C9,
};
static const uint16_t MODE_7_SUBSETS[] = {
    0x00F0, 0x4444, 0x0133, 0xCC80, 0xF0FF, 0x2222, 0xFFC8, 0xCCCE, 0x3C03, 0x00EE,
    0x7700, 0x3003, 0x00CE, 0xFF80, 0x6FFF, 0x1333, 0x11FF, 0x136C, 0x00EF,
};
static const uint16_t THREE_SUBSETS[][2] = {
    {0x3300, 0xCC00}, {0x00FF, 0xF000}, {0x000F, 0xF000}, {0x000F, 0x00F0}, {0x3333, 0x4444}, {0x6666, 0x8888},
    {0xCCCC, 0x2222}, {0xEE00, 0x1111}, {0x4444, 0x9999}, {0xF00F, 0x0F00}, {0x0CC0, 0xC00C},
};

uint32_t kiln_uastc_pattern_count(uint32_t mode) {
    switch (UASTC_MODES[mode].subsets) {
    case 2: return mode == UASTC_MODE_OWN_PATTERNS ? KILN_COUNT_OF(MODE_7_SUBSETS) : KILN_COUNT_OF(TWO_SUBSETS);
    case 3: return KILN_COUNT_OF(THREE_SUBSETS);
    default: return 0;
    }
}

uint32_t kiln_uastc_subset_texels(uint32_t mode, uint32_t pattern, uint32_t subset) {
    assert(UASTC_MODES[mode].subsets < 2 || pattern < kiln_uastc_pattern_count(mode));
    uint32_t second = 0;
    uint32_t third = 0;
    if (UASTC_MODES[mode].subsets == 2) {
        second = mode == UASTC_MODE_OWN_PATTERNS ? MODE_7_SUBSETS[pattern] : TWO_SUBSETS[pattern];
    } else if (UASTC_MODES[mode].subsets == 3) {
        second = THREE_SUBSETS[pattern][0];
        third = THREE_SUBSETS[pattern][1];
    }
    return subset == 0 ? 0xFFFF ^ second ^ third : subset == 1 ? second : third;
}

const uint16_t *kiln_uastc_two_subset_patterns(void) {
    return TWO_SUBSETS;
}

// ASTC's endpoint unquantisation: the lowest bit mirrors the value, and the others are spread over nine bits.
uint8_t kiln_uastc_endpoint_value(UastcRange range, uint32_t code) {
    const uint32_t bits = UASTC_CODINGS[range].bits;
    const uint32_t digit = code >> bits;
    const uint32_t upper = (code & ((1U << bits) - 1)) >> 1;
    uint32_t value;
    switch (range) {
    case UASTC_RANGE_12: value = digit * 93 + upper * 0x116; break;
    case UASTC_RANGE_40: value = digit * 26 + (upper << 7 | upper << 1 | upper >> 1); break;
    case UASTC_RANGE_48: value = digit * 22 + (upper << 6 | upper); break;
    case UASTC_RANGE_160: value = digit * 6 + (upper << 5 | upper >> 3); break;
    case UASTC_RANGE_192: value = digit * 5 + (upper << 4 | upper >> 4); break;
    default: return (uint8_t)(code << (8 - bits) | code >> (2 * bits - 8));
    }
    return (uint8_t)(code & 1 ? 255 - (value >> 2) : value >> 2);
}
