#include "ktx2/uastc_decode.h"

#include <string.h>

enum {
    MAX_ENDPOINTS = 18
};

typedef struct BitReader {
    const uint8_t *block;
    uint32_t position;
} BitReader;

typedef struct Header {
    uint32_t mode;
    uint32_t pattern;
    uint32_t plane_channel; // KILN_NONE with one plane
} Header;

// At most eight bits.
static uint32_t take(BitReader *reader, uint32_t bits) {
    const uint32_t byte = KILN_MIN(reader->position / 8, UASTC_BLOCK_BYTES - 2);
    const uint32_t window = reader->block[byte] | (uint32_t)reader->block[byte + 1] << 8;
    const uint32_t value = window >> (reader->position - byte * 8) & ((1U << bits) - 1);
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
    uint32_t digits[MAX_ENDPOINTS] = {0};
    for (uint32_t first = 0; first < count; first += coding->digits_per_group) {
        const uint32_t size = KILN_MIN(count - first, coding->digits_per_group);
        uint32_t group = take(reader, coding->group_bits[size]);
        for (uint32_t i = 0; i < size; i++, group /= coding->base) {
            digits[first + i] = group % coding->base;
        }
    }
    memset(endpoints, 255, sizeof(uint8_t[3][2][4]));
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *color = endpoints[i / 2 / mode->components][i % 2];
        const uint32_t channel = kiln_uastc_channel(mode, i / 2 % mode->components);
        color[channel] = kiln_uastc_endpoint_value(mode->range, digits[i] << coding->bits | take(reader, coding->bits));
        if (mode->components == 2) {
            color[1] = color[2] = color[0];
        }
    }
}

static void read_texels(BitReader *reader, const Header *header, uint8_t *rgba) {
    const UastcMode *mode = &UASTC_MODES[header->mode];
    uint8_t endpoints[3][2][4];
    read_endpoints(reader, mode, endpoints);
    const uint32_t second = kiln_uastc_subset_texels(header->mode, header->pattern, 1);
    const uint32_t third = kiln_uastc_subset_texels(header->mode, header->pattern, 2);
    bool started[3] = {false};
    for (uint32_t i = 0; i < UASTC_TEXELS; i++) {
        const uint32_t subset = third >> i & 1 ? 2 : second >> i & 1;
        const uint32_t bits = mode->weight_bits - !started[subset];
        started[subset] = true;
        uint32_t weights[2] = {0};
        for (uint32_t plane = 0; plane < mode->planes; plane++) {
            weights[plane] = kiln_uastc_weight(take(reader, bits), mode->weight_bits);
        }
        for (uint32_t channel = 0; channel < 4; channel++) {
            const uint32_t weight = weights[channel == header->plane_channel];
            *rgba++ =
                (uint8_t)kiln_uastc_interpolate(endpoints[subset][0][channel], endpoints[subset][1][channel], weight);
        }
    }
}

static void fill(uint8_t *rgba, const uint8_t color[4]) {
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        memcpy(rgba + i * 4, color, 4);
    }
}

bool kiln_uastc_decode_block(const uint8_t block[UASTC_BLOCK_BYTES], uint8_t rgba[UASTC_TEXELS * 4]) {
    BitReader reader = {block, 0};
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
    for (size_t top = 0; top < bitmap->height; top += 4) {
        for (size_t left = 0; left < bitmap->width; left += 4, blocks += UASTC_BLOCK_BYTES) {
            uint8_t rgba[UASTC_TEXELS * 4];
            valid &= kiln_uastc_decode_block(blocks, rgba);
            for (size_t y = 0; y < KILN_MIN(bitmap->height - top, 4); y++) {
                memcpy(bitmap->rgba + ((top + y) * bitmap->width + left) * 4, rgba + y * 16,
                       KILN_MIN(bitmap->width - left, 4) * 4);
            }
        }
    }
    return valid;
}
