#include "ktx2/pictures.h"

#include "ktx2/uastc/decode.h"
#include "ktx2/uastc/pack.h"

#include <math.h>
#include <string.h>

// The specification's weights, by their number of bits.
static const uint8_t WEIGHTS[6][32] = {
    [1] = {0, 64},
    [2] = {0, 21, 43, 64},
    [3] = {0, 9, 18, 27, 37, 46, 55, 64},
    [4] = {0, 4, 8, 12, 17, 21, 25, 29, 35, 39, 43, 47, 52, 56, 60, 64},
    [5] = {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
           34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62, 64},
};

// Where the specification's summary has each mode's weights start.
static const uint8_t WEIGHTS_START[UASTC_MODE_COUNT] = {65, 69, 73, 89, 89, 68, 66, 89, 0, 97,
                                                        65, 66, 81, 94, 92, 62, 98, 61, 49};

static uint32_t value_count(UastcRange range) {
    return (uint32_t)UASTC_CODINGS[range].base << UASTC_CODINGS[range].bits;
}

TEST(endpoint_values_are_those_of_the_specification) {
    const uint8_t twelve[12] = {0, 255, 69, 186, 23, 232, 92, 163, 46, 209, 116, 139};
    for (uint32_t code = 0; code < 12; code++) {
        assert_int_equal(kiln_uastc_endpoint_value(UASTC_RANGE_12, code), twelve[code]);
    }
    assert_int_equal(kiln_uastc_endpoint_value(UASTC_RANGE_40, 34), 58);
    assert_int_equal(kiln_uastc_endpoint_value(UASTC_RANGE_48, 29), 152);
    assert_int_equal(kiln_uastc_endpoint_value(UASTC_RANGE_160, 113), 187);
    assert_int_equal(kiln_uastc_endpoint_value(UASTC_RANGE_192, 191), 129);
}

TEST(each_range_is_evenly_spaced_and_its_tables_agree) {
    UastcTables tables;
    kiln_uastc_tables_init(&tables);
    for (UastcRange range = 0; range < UASTC_RANGE_COUNT; range++) {
        uint32_t rank = 0;
        for (uint32_t byte = 0; byte < 256; byte++) {
            const uint32_t below = tables.neighbors[range][byte] & 255U;
            const uint32_t above = tables.neighbors[range][byte] >> 8;
            assert_true(below <= byte && (above > byte || byte == 255));
            assert_int_equal(kiln_uastc_endpoint_value(range, tables.codes[range][below]), below);
            assert_int_equal(kiln_uastc_endpoint_value(range, tables.codes[range][above]), above);
            if (below == byte) {
                assert_true(fabs(byte - rank++ * 255.0 / (value_count(range) - 1)) < 1.5);
            }
        }
        assert_int_equal(rank, value_count(range));
    }
}

// The specification lists anchors apart from patterns. Here is each pattern's sum of them.
TEST(patterns_start_at_the_anchors_of_the_specification) {
    const uint32_t modes[3] = {4, 7, 3};
    const uint32_t counts[3] = {30, 19, 11};
    const uint8_t anchors[3][30] = {
        {2, 3, 1, 3, 7, 2, 3, 7, 11, 2, 7, 11, 3, 8, 4, 12, 1, 8, 1, 2, 4, 8, 1, 2, 4, 1, 4, 1, 4, 1},
        {4, 2, 2, 7, 8, 1, 3, 1, 2, 1, 8, 2, 1, 7, 12, 2, 9, 2, 4},
        {18, 20, 16, 12, 5, 4, 3, 10, 3, 12, 8},
    };
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(kiln_uastc_pattern_count(modes[i]), counts[i]);
        for (uint32_t pattern = 0; pattern < counts[i]; pattern++) {
            int sum = 0;
            for (uint32_t subset = 0; subset < UASTC_MODES[modes[i]].subsets; subset++) {
                sum += __builtin_ctz(kiln_uastc_subset_texels(modes[i], pattern, subset));
            }
            assert_int_equal(sum, anchors[i][pattern]);
        }
    }
}

static UastcBlock random_block(uint8_t mode_index, Random *random) {
    const UastcMode *mode = &UASTC_MODES[mode_index];
    UastcBlock block = {.mode = mode_index};
    block.pattern = (uint8_t)random_below(random, KILN_MAX(kiln_uastc_pattern_count(mode_index), 1));
    block.plane_channel = (uint8_t)(mode->components == 2 ? UASTC_ALPHA : random_below(random, mode->components));
    block.etc_hints = (uint16_t)random_below(random, 1 << 13);
    block.eac_hints = (uint8_t)(16 + random_below(random, 240));
    for (size_t i = 0; i < sizeof block.weights; i++) {
        block.weights[i % 2][i / 2] = (uint8_t)random_below(random, 1U << mode->weight_bits);
    }
    for (size_t i = 0; i < 6; i++) {
        uint8_t *color = block.endpoints[i / 2][i % 2];
        for (size_t channel = 0; channel < 4; channel++) {
            color[channel] = kiln_uastc_endpoint_value(mode->range, random_below(random, value_count(mode->range)));
        }
        if (mode->components == 2) {
            color[1] = color[2] = color[0];
        } else if (mode->components == 3) {
            color[UASTC_ALPHA] = 255;
        }
    }
    return block;
}

static void interpolate(const UastcBlock *block, uint8_t *rgba) {
    const UastcMode *mode = &UASTC_MODES[block->mode];
    for (uint32_t i = 0; i < UASTC_TEXELS; i++) {
        uint32_t subset = 0;
        while (!(kiln_uastc_subset_texels(block->mode, block->pattern, subset) >> i & 1)) {
            subset++;
        }
        for (uint32_t channel = 0; channel < 4; channel++) {
            const bool plane = mode->planes == 2 && channel == block->plane_channel;
            const int weight = WEIGHTS[mode->weight_bits][block->weights[plane][i]];
            const int low = block->endpoints[subset][0][channel];
            const int high = block->endpoints[subset][1][channel];
            *rgba++ = (uint8_t)(((low << 8 | low) * (64 - weight) + (high << 8 | high) * weight + 32) >> 6 >> 8);
        }
    }
}

static void check_other_bits(const UastcBlock *block, const uint8_t *packed) {
    const UastcMode *mode = &UASTC_MODES[block->mode];
    const uint32_t bc1_bits = kiln_uastc_has_bias(block->mode) ? 2 : 1;
    const uint32_t etc_bits = kiln_uastc_has_bias(block->mode) ? 13 : 8;
    assert_int_equal(block_mode(packed), block->mode);
    assert_int_equal(block_field(packed, mode->prefix_bits, bc1_bits), 0);
    assert_int_equal(block_field(packed, mode->prefix_bits + bc1_bits, etc_bits), block->etc_hints % (1U << etc_bits));
    if (mode->components != 3) {
        assert_int_equal(block_field(packed, mode->prefix_bits + bc1_bits + etc_bits, 8), block->eac_hints);
    }
    const uint32_t end = WEIGHTS_START[block->mode] + (16U * mode->weight_bits - mode->subsets) * mode->planes;
    REQUIRE(end <= 128);
    assert_int_equal(block_field(packed, end, 128 - end), 0);
}

TEST(every_mode_decodes_to_the_fields_that_were_packed) {
    UastcTables tables;
    kiln_uastc_tables_init(&tables);
    Random random = {1};
    for (uint32_t i = 0; i < 500 * UASTC_MODE_COUNT; i++) {
        if (i % UASTC_MODE_COUNT == UASTC_MODE_SOLID) {
            continue;
        }
        const UastcBlock block = random_block((uint8_t)(i % UASTC_MODE_COUNT), &random);
        uint8_t packed[UASTC_BLOCK_BYTES];
        uint8_t expected[UASTC_TEXELS * 4];
        uint8_t decoded[UASTC_TEXELS * 4];
        kiln_uastc_pack(&tables, &block, packed);
        interpolate(&block, expected);
        assert_true(kiln_uastc_decode_block(packed, decoded));
        assert_memory_equal(decoded, expected, sizeof decoded);
        check_other_bits(&block, packed);
    }
}

TEST(invalid_blocks_decode_to_magenta) {
    // The reserved mode; pattern 30 of mode 4; 19 of mode 7; 11 of mode 3.
    const uint32_t starts[] = {0x45, 0x13 | 30 << 20, 0x07 | 19 << 20, 0x03 | 11 << 20};
    for (size_t i = 0; i < KILN_COUNT_OF(starts); i++) {
        uint8_t block[UASTC_BLOCK_BYTES] = {0};
        uint8_t rgba[UASTC_TEXELS * 4];
        memcpy(block, &starts[i], 4);
        assert_false(kiln_uastc_decode_block(block, rgba));
        for (size_t texel = 0; texel < UASTC_TEXELS; texel++) {
            assert_int_equal(kiln_load_u32(rgba + texel * 4), 0xFFFF00FF);
        }
    }
}

TEST(any_bits_decode_and_modes_without_alpha_stay_opaque) {
    Random random = {2};
    for (size_t i = 0; i < 20000; i++) {
        const uint64_t bits[2] = {random_next(&random), random_next(&random)};
        uint8_t rgba[UASTC_TEXELS * 4];
        if (!kiln_uastc_decode_block((const uint8_t *)bits, rgba) ||
            UASTC_MODES[block_mode((const uint8_t *)bits)].components == 3) {
            assert_int_equal(rgba[i % UASTC_TEXELS * 4 + UASTC_ALPHA], 255);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endpoint_values_are_those_of_the_specification),
        cmocka_unit_test(each_range_is_evenly_spaced_and_its_tables_agree),
        cmocka_unit_test(patterns_start_at_the_anchors_of_the_specification),
        cmocka_unit_test(every_mode_decodes_to_the_fields_that_were_packed),
        cmocka_unit_test(invalid_blocks_decode_to_magenta),
        cmocka_unit_test(any_bits_decode_and_modes_without_alpha_stay_opaque),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
