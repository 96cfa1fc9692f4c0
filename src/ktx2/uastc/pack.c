// Writes blocks in the layout of the Khronos Data Format Specification.
#include "ktx2/uastc/pack.h"

#include "ktx2/etc.h"
#include "ktx2/unroll.h"

#include <assert.h>
#include <string.h>

// Each mode gets its own copy of the packer, in which field positions are constants.
#define PER_MODE static inline __attribute__((always_inline))

enum {
    MAX_ENDPOINTS = 18
};

__extension__ typedef unsigned __int128 Bits;

typedef struct BitWriter {
    Bits bits;
    uint32_t position;
} BitWriter;

PER_MODE void put(BitWriter *writer, Bits value, uint32_t bits) {
    writer->bits |= value << writer->position;
    writer->position += bits;
}

// Joins the low `bits` of each of eight bytes.
PER_MODE uint64_t squeeze(uint64_t bytes, uint32_t bits) {
    bytes = (bytes & 0x00FF00FF00FF00FF) | (bytes & 0xFF00FF00FF00FF00) >> (8 - bits);
    bytes = (bytes & 0x0000FFFF0000FFFF) | (bytes & 0xFFFF0000FFFF0000) >> (16 - 2 * bits);
    return (bytes & 0xFFFFFFFF) | (bytes >> 32) << (4 * bits);
}

// A byte of 1 for each of the low eight bits that is set.
static inline uint64_t spread(uint64_t texels) {
    const uint64_t isolated = (texels & 0xFF) * 0x0101010101010101 & 0x8040201008040201;
    return (isolated + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
}

// The first weight of each subset and plane has no top bit. Where it would need one, the line is turned round.
typedef struct Turns {
    uint32_t anchors;   // a bit for each texel
    uint32_t texels[2]; // by plane, the texels whose weight is mirrored
    bool turned[3][2];  // by subset and plane
} Turns;

PER_MODE Turns find_turns(const UastcBlock *block, const UastcMode *mode) {
    Turns turns = {0};
    for (uint32_t subset = 0; subset < mode->subsets; subset++) {
        const uint32_t texels =
            mode->subsets == 1 ? 0xFFFF : kiln_uastc_subset_texels(block->mode, block->pattern, subset);
        const int anchor = __builtin_ctz(texels);
        turns.anchors |= 1U << anchor;
        for (uint32_t plane = 0; plane < mode->planes; plane++) {
            const bool turned = block->weights[plane][anchor] >> (mode->weight_bits - 1);
            turns.turned[subset][plane] = turned;
            turns.texels[plane] |= texels * turned;
        }
    }
    return turns;
}

PER_MODE void put_configuration(BitWriter *writer, const UastcBlock *block, uint32_t mode_index) {
    const UastcMode *mode = &UASTC_MODES[mode_index];
    put(writer, mode->prefix, mode->prefix_bits);
    // Clear BC1 hints ask the transcoder for a full fit, which is never worse.
    if (kiln_uastc_has_bias(mode_index)) {
        put(writer, (uint32_t)block->etc_hints << 2, 15);
    } else {
        put(writer, (block->etc_hints & 0xFFU) << 1, 9);
    }
    if (mode->components != 3) {
        put(writer, block->eac_hints, 8);
    }
    if (mode->subsets > 1) {
        put(writer, block->pattern, mode->subsets == 2 ? 5 : 4);
    }
    if (mode->planes == 2 && mode->components != 2) {
        put(writer, block->plane_channel, 2);
    }
}

PER_MODE void put_codes(BitWriter *writer, const UastcCoding *coding, const uint32_t *codes, uint32_t count) {
    KILN_UNROLL(18)
    for (uint32_t first = 0; first < count; first += coding->digits_per_group) {
        const uint32_t size = KILN_MIN(count - first, coding->digits_per_group);
        uint32_t group = 0;
        for (uint32_t i = size; coding->base > 1 && i > 0; i--) {
            group = group * coding->base + (codes[first + i - 1] >> coding->bits);
        }
        put(writer, group, coding->group_bits[size]);
    }
    KILN_UNROLL(18)
    for (uint32_t i = 0; i < count; i++) {
        put(writer, codes[i] & ((1U << coding->bits) - 1), coding->bits);
    }
}

PER_MODE void put_endpoints(BitWriter *writer, const UastcTables *tables, const UastcBlock *block,
                            const UastcMode *mode, const Turns *turns) {
    uint32_t codes[MAX_ENDPOINTS] = {0};
    uint32_t count = 0;
    for (uint32_t subset = 0; subset < mode->subsets; subset++) {
        for (uint32_t component = 0; component < mode->components; component++) {
            const uint32_t channel = kiln_uastc_channel(mode, component);
            const bool turned = turns->turned[subset][mode->planes == 2 && channel == block->plane_channel];
            codes[count++] = tables->codes[mode->range][block->endpoints[subset][turned][channel]];
            codes[count++] = tables->codes[mode->range][block->endpoints[subset][!turned][channel]];
        }
    }
    put_codes(writer, &UASTC_CODINGS[mode->range], codes, count);
}

PER_MODE Bits without_bit(Bits bits, uint32_t position) {
    const Bits below = ((Bits)1 << position) - 1;
    return (bits & below) | (bits >> 1 & ~below);
}

PER_MODE void put_weights(BitWriter *writer, const UastcBlock *block, const UastcMode *mode, const Turns *turns) {
    const uint32_t bits = mode->weight_bits;
    const uint32_t texel_bits = bits * mode->planes;
    Bits weights = 0;
    for (uint32_t first = 0; first < UASTC_TEXELS; first += 8) {
        uint64_t bytes = 0;
        for (uint32_t plane = 0; plane < mode->planes; plane++) {
            const uint64_t mirror = spread(turns->texels[plane] >> first) * ((1U << bits) - 1);
            bytes |= (kiln_load_u64(&block->weights[plane][first]) ^ mirror) << (plane * bits);
        }
        weights |= (Bits)squeeze(bytes, texel_bits) << (first * texel_bits);
    }
    // From the last anchor to the first, which is always texel 0, so that positions stay valid.
    uint32_t anchors = turns->anchors;
    for (uint32_t subset = 1; subset < mode->subsets; subset++) {
        const uint32_t anchor = 31 - (uint32_t)__builtin_clz(anchors);
        weights = without_bit(weights, anchor * bits + bits - 1);
        anchors ^= 1U << anchor;
    }
    for (uint32_t plane = mode->planes; plane > 0; plane--) {
        weights = without_bit(weights, plane * bits - 1);
    }
    put(writer, weights, 0);
}

PER_MODE void pack_mode(const UastcTables *tables, const UastcBlock *block, uint32_t mode_index, uint8_t *out) {
    const UastcMode *mode = &UASTC_MODES[mode_index];
    const Turns turns = find_turns(block, mode);
    BitWriter writer = {0};
    put_configuration(&writer, block, mode_index);
    put_endpoints(&writer, tables, block, mode, &turns);
    put_weights(&writer, block, mode, &turns);
    memcpy(out, &writer.bits, UASTC_BLOCK_BYTES);
}

void kiln_uastc_pack(const UastcTables *tables, const UastcBlock *block, uint8_t out[UASTC_BLOCK_BYTES]) {
    assert(block->mode < UASTC_MODE_COUNT && block->mode != UASTC_MODE_SOLID);
    switch (block->mode) {
    case 0: pack_mode(tables, block, 0, out); break;
    case 1: pack_mode(tables, block, 1, out); break;
    case 2: pack_mode(tables, block, 2, out); break;
    case 3: pack_mode(tables, block, 3, out); break;
    case 4: pack_mode(tables, block, 4, out); break;
    case 5: pack_mode(tables, block, 5, out); break;
    case 6: pack_mode(tables, block, 6, out); break;
    case 7: pack_mode(tables, block, 7, out); break;
    case 9: pack_mode(tables, block, 9, out); break;
    case 10: pack_mode(tables, block, 10, out); break;
    case 11: pack_mode(tables, block, 11, out); break;
    case 12: pack_mode(tables, block, 12, out); break;
    case 13: pack_mode(tables, block, 13, out); break;
    case 14: pack_mode(tables, block, 14, out); break;
    case 15: pack_mode(tables, block, 15, out); break;
    case 16: pack_mode(tables, block, 16, out); break;
    case 17: pack_mode(tables, block, 17, out); break;
    default: pack_mode(tables, block, 18, out); break;
    }
}

// An ETC1 colour for all texels, as its fields are stored, and its squared error.
typedef struct SolidEtc {
    uint32_t fields;
    int32_t error;
} SolidEtc;

// `rank` counts the table's four offsets from the darkest.
static inline SolidEtc fit_solid_etc(const uint8_t rgba[4], uint32_t differential, uint32_t table, uint32_t rank) {
    const int32_t step = ETC_STEPS[table][rank == 0 || rank == 3];
    const int32_t offset = rank < 2 ? -step : step;
    SolidEtc fit = {differential | table << 1 | rank << 4, 0};
    for (uint32_t channel = 0; channel < 3; channel++) {
        const int32_t wanted = KILN_MIN(KILN_MAX(rgba[channel] - offset, 0), 255);
        const int32_t code = (wanted * (differential ? 31 : 15) + 127) / 255;
        const int32_t base = differential ? code << 3 | code >> 2 : code * 17;
        const int32_t miss = KILN_MIN(KILN_MAX(base + offset, 0), 255) - rgba[channel];
        fit.fields |= (uint32_t)code << (6 + 5 * channel);
        fit.error += miss * miss;
    }
    return fit;
}

void kiln_uastc_pack_solid(const uint8_t rgba[4], uint8_t out[UASTC_BLOCK_BYTES]) {
    SolidEtc best = {0, INT32_MAX};
    for (uint32_t choice = 0; choice < 2 * ETC_TABLE_COUNT * 4 && best.error > 0; choice++) {
        const SolidEtc fit =
            fit_solid_etc(rgba, choice < ETC_TABLE_COUNT * 4, choice / 4 % ETC_TABLE_COUNT, choice % 4);
        best = fit.error < best.error ? fit : best;
    }
    BitWriter writer = {0};
    put(&writer, UASTC_MODES[UASTC_MODE_SOLID].prefix, UASTC_MODES[UASTC_MODE_SOLID].prefix_bits);
    put(&writer, kiln_load_u32(rgba), 32);
    put(&writer, best.fields, 21);
    memcpy(out, &writer.bits, UASTC_BLOCK_BYTES);
}
