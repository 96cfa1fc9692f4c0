// Transcodes by the specification's steps, and compares the encoder's hints with the best of all that a block can hold.
#include "ktx2/pictures.h"

#include "ktx2/etc.h"
#include "ktx2/uastc/decode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

static int clamp(int value, int low, int high) {
    return KILN_MIN(KILN_MAX(value, low), high);
}

static int expand(int code, bool differential) {
    return differential ? code << 3 | code >> 2 : code * 17;
}

static int offset_of(uint32_t table, uint32_t rank) {
    return ETC_STEPS[table][rank == 0 || rank == 3] * (rank < 2 ? -1 : 1);
}

static int bias_move(uint32_t bias, uint32_t half, uint32_t channel) {
    static const uint8_t ONE_DOWN[2][3] = {{2, 5, 6}, {18, 19, 20}};
    static const uint8_t ONE_UP[2][3] = {{7, 11, 15}, {21, 24, 8}};
    static const int WHOLE_HALF[5][2] = {{-1, 0}, {1, -1}, {0, 1}, {0, -1}, {1, 0}};
    if (bias == 10 || bias >= 27) {
        return bias == 10 ? -2 : WHOLE_HALF[bias - 27][half];
    }
    if (memchr(ONE_DOWN, (int)bias, sizeof ONE_DOWN) || memchr(ONE_UP, (int)bias, sizeof ONE_UP)) {
        return (ONE_UP[half][channel] == bias) - (ONE_DOWN[half][channel] == bias);
    }
    return (int)(bias / (channel == 2 ? 9 : channel * 2 + 1) % 3) - 1;
}

static int apply_move(int code, int move, int limit) {
    if (code == 0) {
        return move == -2 ? 3 : move + 1;
    }
    return code == limit ? code + move - 1 : code + move < 0 ? code - move : code + move;
}

static uint32_t half_of(size_t texel, bool flip) {
    return (flip ? texel / 4 : texel % 4) >= 2;
}

// The bias is KILN_NONE in modes without one.
static void find_bases(const uint8_t *rgba, bool flip, bool differential, uint32_t bias, int bases[2][3]) {
    const int limit = differential ? 31 : 15;
    for (uint32_t channel = 0; channel < 3; channel++) {
        int codes[2] = {0};
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            codes[half_of(i, flip)] += rgba[i * 4 + channel];
        }
        for (uint32_t half = 0; half < 2; half++) {
            const int code = (codes[half] * limit + 1020) / 2040;
            codes[half] = bias == KILN_NONE ? code : apply_move(code, bias_move(bias, half, channel), limit);
        }
        bases[0][channel] = expand(codes[0], differential);
        bases[1][channel] =
            expand(differential ? codes[0] + clamp(codes[1] - codes[0], -4, 3) : codes[1], differential);
    }
}

static int texel_error(const uint8_t *texel, const int base[3], uint32_t table) {
    int nearest = INT32_MAX;
    int error = 0;
    for (uint32_t rank = 0; rank < 4; rank++) {
        int miss[3];
        for (size_t channel = 0; channel < 3; channel++) {
            miss[channel] = clamp(base[channel] + offset_of(table, rank), 0, 255) - texel[channel];
        }
        const int distance = abs(54 * miss[0] + 183 * miss[1] + 19 * miss[2]);
        if (distance <= nearest) {
            nearest = distance;
            error = miss[0] * miss[0] + miss[1] * miss[1] + miss[2] * miss[2];
        }
    }
    return error;
}

static void table_errors(const uint8_t *rgba, uint32_t flip_and_mode, uint32_t bias, int errors[2][ETC_TABLE_COUNT]) {
    int bases[2][3];
    find_bases(rgba, flip_and_mode & 1, flip_and_mode & 2, bias, bases);
    memset(errors, 0, sizeof(int[2][ETC_TABLE_COUNT]));
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const uint32_t half = half_of(i, flip_and_mode & 1);
        for (uint32_t table = 0; table < ETC_TABLE_COUNT; table++) {
            errors[half][table] += texel_error(rgba + i * 4, bases[half], table);
        }
    }
}

static int min_etc_error(const uint8_t *rgba, bool has_bias) {
    int least = INT32_MAX;
    for (uint32_t choice = 0; choice < (has_bias ? 128 : 4); choice++) {
        int errors[2][ETC_TABLE_COUNT];
        table_errors(rgba, choice % 4, has_bias ? choice / 4 : KILN_NONE, errors);
        for (uint32_t tables = 0; tables < ETC_TABLE_COUNT * ETC_TABLE_COUNT; tables++) {
            least = KILN_MIN(least, errors[0][tables % ETC_TABLE_COUNT] + errors[1][tables / ETC_TABLE_COUNT]);
        }
    }
    return least;
}

static int hinted_etc_error(const uint8_t *block, const uint8_t *rgba) {
    const uint32_t mode = block_mode(block);
    const bool has_bias = kiln_uastc_has_bias(mode);
    const uint32_t hints = block_field(block, UASTC_MODES[mode].prefix_bits + (has_bias ? 2U : 1U), 13);
    int errors[2][ETC_TABLE_COUNT];
    table_errors(rgba, hints & 3, has_bias ? hints >> 8 : KILN_NONE, errors);
    return errors[0][hints >> 2 & 7] + errors[1][hints >> 5 & 7];
}

static int eac_error(const uint8_t *rgba, uint32_t hints) {
    static const int MODIFIERS[16][4] = {
        {-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13},
        {-3, -6, -8, -12}, {-3, -7, -9, -11},  {-4, -7, -8, -11}, {-3, -5, -8, -11},
        {-2, -6, -8, -10}, {-2, -5, -8, -10},  {-2, -4, -8, -10}, {-2, -5, -7, -10},
        {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9},
    };
    const int *modifiers = MODIFIERS[hints & 15];
    int least = 255;
    int most = 0;
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        least = KILN_MIN(least, rgba[i * 4 + 3]);
        most = KILN_MAX(most, rgba[i * 4 + 3]);
    }
    const int base = (int)lround(least + (most - least) * (double)modifiers[3] / (2 * modifiers[3] + 1));
    int error = 0;
    for (size_t i = 0; i < UASTC_TEXELS && least < most; i++) {
        int miss = 255;
        for (size_t m = 0; m < 8; m++) {
            const int modifier = m < 4 ? modifiers[m] : -1 - modifiers[m - 4];
            miss = KILN_MIN(miss, abs(clamp(base + modifier * (int)(hints >> 4), 0, 255) - rgba[i * 4 + 3]));
        }
        error += miss * miss;
    }
    return error;
}

static uint32_t eac_hints(const uint8_t *block) {
    const uint32_t mode = block_mode(block);
    REQUIRE(UASTC_MODES[mode].components != 3);
    return block_field(block, UASTC_MODES[mode].prefix_bits + (kiln_uastc_has_bias(mode) ? 15U : 9U), 8);
}

TEST(etc1_hints_are_within_a_decibel_of_the_best) {
    Random random = {1};
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Bitmap column = picture_varied(&arena, 4, 600, content, &random);
        const Encoded encoded = picture_encode(&arena, &column);
        double hinted = 0;
        double least = 0;
        for (size_t y = 0; y < column.height; y += 4) {
            const uint8_t *block = encoded.blocks + y * 4;
            if (block_mode(block) != UASTC_MODE_SOLID) {
                hinted += hinted_etc_error(block, picture_texel(&encoded.decoded, 0, y));
                least += min_etc_error(picture_texel(&encoded.decoded, 0, y), kiln_uastc_has_bias(block_mode(block)));
            }
        }
        assert_true(least > 0 && 10 * log10(hinted / least) < 1);
    }
}

TEST(a_black_and_white_checker_is_exact_as_etc1) {
    const Bitmap checker = picture_blank(&arena, 4, 4);
    for (size_t i = 0; i < picture_bytes(&checker); i++) {
        checker.rgba[i] = i % 4 == 3 || (i / 4 + i / 16) % 2 ? 255 : 0;
    }
    assert_int_equal(hinted_etc_error(picture_encode(&arena, &checker).blocks, checker.rgba), 0);
}

TEST(alpha_hints_are_within_a_decibel_of_the_best) {
    Random random = {2};
    const Bitmap column = picture_varied(&arena, 4, 1200, CONTENT_GREY_ALPHA, &random);
    const Encoded encoded = picture_encode(&arena, &column);
    double hinted = 0;
    double best = 0;
    for (size_t y = 0; y < column.height; y += 4) {
        const uint8_t *block = encoded.blocks + y * 4;
        const uint8_t *rgba = picture_texel(&encoded.decoded, 0, y);
        if (UASTC_MODES[block_mode(block)].components == 2) {
            int least = INT32_MAX;
            for (uint32_t hints = 16; hints < 256; hints++) {
                const int error = eac_error(rgba, hints);
                least = KILN_MIN(least, error);
            }
            assert_true(eac_hints(block) >= 16); // a multiplier of zero is invalid
            hinted += eac_error(rgba, eac_hints(block));
            best += least;
        }
    }
    assert_true(best > 0 && 10 * log10(hinted / best) < 1);
}

TEST(a_cut_out_is_exact_as_etc2_and_constant_alpha_has_the_required_hints) {
    const Bitmap column = picture_blank(&arena, 4, 8);
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        memcpy(column.rgba + i * 4, (uint8_t[4]){20, 200, 40, i % 3 ? 255 : 0}, 4);
        memcpy(picture_texel(&column, 0, 4) + i * 4, (uint8_t[4]){(uint8_t)(i * 9), 7, 90, 0}, 4);
    }
    const uint8_t *blocks = picture_encode(&arena, &column).blocks;
    assert_int_equal(eac_error(column.rgba, eac_hints(blocks)), 0);
    assert_int_equal(eac_hints(blocks + UASTC_BLOCK_BYTES), 13 | 1 << 4);
}

// Five-bit colours are 8.2 apart, and the steps move all channels together.
TEST(a_solid_block_carries_a_close_etc1_colour) {
    Random random = {3};
    for (uint32_t round = 0; round < 1000; round++) {
        const uint32_t color = round < 256 ? round * 0x01010101 : (uint32_t)random_next(&random);
        const Bitmap texel = picture_blank(&arena, 1, 1);
        memcpy(texel.rgba, &color, 4);
        const uint8_t *block = picture_encode(&arena, &texel).blocks;
        const int offset = offset_of(block_field(block, 38, 3), block_field(block, 41, 2));
        for (uint32_t channel = 0; channel < 3; channel++) {
            const int base = expand((int)block_field(block, 43 + 5 * channel, 5), block_field(block, 37, 1));
            assert_in_range(abs(clamp(base + offset, 0, 255) - texel.rgba[channel]), 0, round < 256 ? 0 : 5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(etc1_hints_are_within_a_decibel_of_the_best),
        cmocka_unit_test(a_black_and_white_checker_is_exact_as_etc1),
        cmocka_unit_test(alpha_hints_are_within_a_decibel_of_the_best),
        cmocka_unit_test(a_cut_out_is_exact_as_etc2_and_constant_alpha_has_the_required_hints),
        cmocka_unit_test(a_solid_block_carries_a_close_etc1_colour),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
