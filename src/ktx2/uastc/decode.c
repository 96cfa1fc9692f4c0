// Reads blocks in the UASTC layout of the Khronos Data Format Specification, and interpolates their texels.
#include "ktx2/uastc/decode.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_ENDPOINTS = 18
};

typedef struct BitReader {
    const uint8_t *block; // followed by padding, for a word that is loaded from its last byte
    uint32_t position;
} BitReader;

typedef struct Header {
    uint32_t mode;
    uint32_t pattern;
    uint32_t plane_channel; // KILN_NONE with one plane
} Header;

// Four channels a texel.
typedef struct Texels {
    uint8_t ends[2][UASTC_TEXELS * 4];
    uint16_t weights[UASTC_TEXELS * 4];
} Texels;

// At most eight bits.
static uint32_t take(BitReader *reader, uint32_t bits) {
    const uint32_t value =
        kiln_load_u32(reader->block + reader->position / 8) >> reader->position % 8 & ((1U << bits) - 1);
    reader->position += bits;
    return value;
}

static bool read_mode(BitReader *reader, Header *header) {
    for (header->mode = 0; header->mode < UASTC_MODE_COUNT; header->mode++) {
        reader->position = 0;
        if (take(reader, UASTC_MODES[header->mode].prefix_bits) == UASTC_MODES[header->mode].prefix) {
            return true;
        }
    }
    return false;
}

static bool read_configuration(BitReader *reader, Header *header) {
    const UastcMode *mode = &UASTC_MODES[header->mode];
    reader->position += (kiln_uastc_has_bias(header->mode) ? 15U : 9U) + (mode->components == 3 ? 0U : 8U); // hints
    header->pattern = mode->subsets == 1 ? 0 : take(reader, mode->subsets == 2 ? 5 : 4);
    header->plane_channel = mode->planes == 1 ? KILN_NONE : mode->components == 2 ? UASTC_ALPHA : take(reader, 2);
    return mode->subsets == 1 || header->pattern < kiln_uastc_pattern_count(header->mode);
}

// Indexed by subset, end and channel.
static void read_endpoints(BitReader *reader, const UastcMode *mode, uint8_t endpoints[3][2][4]) {
    const UastcCoding *coding = &UASTC_CODINGS[mode->range];
    const uint32_t count = 2U * mode->subsets * mode->components;
    assert(count <= MAX_ENDPOINTS);
    uint32_t digits[MAX_ENDPOINTS] = {0};
    for (uint32_t first = 0; coding->base > 1 && first < count; first += coding->digits_per_group) {
        const uint32_t size = KILN_MIN(count - first, coding->digits_per_group);
        uint32_t group = take(reader, coding->group_bits[size]);
        for (uint32_t i = 0, quotient; i < size; i++, group = quotient) {
            quotient = coding->base == 3 ? group / 3 : group / 5;
            digits[first + i] = group - quotient * coding->base;
        }
    }
    memset(endpoints, 255, sizeof(uint8_t[3][2][4]));
    const uint32_t *digit = digits;
    for (size_t subset = 0; subset < mode->subsets; subset++) {
        for (uint32_t i = 0; i < 2U * mode->components; i++) {
            const uint32_t code = *digit++ << coding->bits | take(reader, coding->bits);
            endpoints[subset][i % 2][kiln_uastc_channel(mode, i / 2)] = kiln_uastc_endpoint_value(mode->range, code);
        }
        for (size_t end = 0; mode->components == 2 && end < 2; end++) {
            memset(endpoints[subset][end], endpoints[subset][end][0], 3);
        }
    }
}

// kiln_uastc_interpolate, in a form that stays within 16 bits so that it vectorises well.
static void interpolate(const Texels *texels, uint8_t *rgba) {
    for (size_t i = 0; i < sizeof texels->weights / sizeof(uint16_t); i++) {
        const uint16_t weight = texels->weights[i];
        const uint16_t sum = (uint16_t)(texels->ends[0][i] * (64 - weight) + texels->ends[1][i] * weight);
        rgba[i] = (uint8_t)((uint16_t)(sum + ((uint16_t)(sum + 32) >> 8)) >> 6);
    }
}

static void read_texels(BitReader *reader, const Header *header, uint8_t *rgba) {
    const UastcMode *mode = &UASTC_MODES[header->mode];
    uint8_t endpoints[3][2][4];
    read_endpoints(reader, mode, endpoints);
    const uint32_t second = kiln_uastc_subset_texels(header->mode, header->pattern, 1);
    const uint32_t third = kiln_uastc_subset_texels(header->mode, header->pattern, 2);
    const uint32_t first = ~(second | third);
    const uint32_t anchors = (first & -first) | (second & -second) | (third & -third); // each subset's first texel
    // These spread a weight over the channels of its plane.
    const uint64_t second_plane = header->plane_channel <= UASTC_ALPHA ? UINT64_C(1) << header->plane_channel * 16 : 0;
    const uint64_t first_plane = UINT64_C(0x0001000100010001) - second_plane;
    Texels texels;
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const size_t subset = (second >> i & 1) + (third >> i & 1) * 2;
        const uint32_t bits = mode->weight_bits - (anchors >> i & 1);
        uint64_t weights = first_plane * kiln_uastc_weight(take(reader, bits), mode->weight_bits);
        if (second_plane) {
            weights |= second_plane * kiln_uastc_weight(take(reader, bits), mode->weight_bits);
        }
        memcpy(&texels.weights[i * 4], &weights, sizeof weights);
        memcpy(&texels.ends[0][i * 4], endpoints[subset][0], 4);
        memcpy(&texels.ends[1][i * 4], endpoints[subset][1], 4);
    }
    assert(reader->position <= UASTC_BLOCK_BYTES * 8); // the mode alone sets the length
    interpolate(&texels, rgba);
}

static void fill(uint8_t *rgba, const uint8_t color[4]) {
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        memcpy(rgba + i * 4, color, 4);
    }
}

bool kiln_uastc_decode_block(const uint8_t block[UASTC_BLOCK_BYTES], uint8_t rgba[UASTC_TEXELS * 4]) {
    uint8_t padded[UASTC_BLOCK_BYTES + 4] = {0};
    memcpy(padded, block, UASTC_BLOCK_BYTES);
    BitReader reader = {padded, 0};
    Header header;
    if (!read_mode(&reader, &header) || (header.mode != UASTC_MODE_SOLID && !read_configuration(&reader, &header))) {
        fill(rgba, (const uint8_t[4]){255, 0, 255, 255});
        return false;
    }
    if (header.mode == UASTC_MODE_SOLID) {
        uint8_t color[4];
        for (size_t channel = 0; channel < 4; channel++) {
            color[channel] = (uint8_t)take(&reader, 8);
        }
        fill(rgba, color);
    } else {
        read_texels(&reader, &header, rgba);
    }
    return true;
}

bool kiln_uastc_decode(const uint8_t *blocks, const Bitmap *bitmap) {
    bool valid = true;
    uint8_t rgba[UASTC_TEXELS * 4];
    for (size_t top = 0; top < bitmap->height; top += 4) {
        for (size_t left = 0; left < bitmap->width; left += 4, blocks += UASTC_BLOCK_BYTES) {
            // Flat areas repeat one block.
            if (left == 0 || memcmp(blocks, blocks - UASTC_BLOCK_BYTES, UASTC_BLOCK_BYTES) != 0) {
                valid &= kiln_uastc_decode_block(blocks, rgba);
            }
            for (size_t y = 0; y < KILN_MIN(bitmap->height - top, 4); y++) {
                uint8_t *row = bitmap->rgba + ((top + y) * bitmap->width + left) * 4;
                if (left + 4 <= bitmap->width) { // a constant size is one move
                    memcpy(row, rgba + y * 16, 16);
                } else {
                    memcpy(row, rgba + y * 16, (bitmap->width - left) * 4);
                }
            }
        }
    }
    return valid;
}
