#include "support/test.h"

#include "image/mips.h"
#include "image/transfer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

static uint8_t *texel_at(const Bitmap *bitmap, size_t x, size_t y) {
    return bitmap->rgba + (y * bitmap->width + x) * 4;
}

static size_t byte_count(const Bitmap *bitmap) {
    return (size_t)bitmap->width * bitmap->height * 4;
}

static Bitmap flat(uint32_t width, uint32_t height, const uint8_t rgba[4]) {
    const Bitmap bitmap = {width, height, kiln_arena_alloc(&arena, (size_t)width * height, 4)};
    REQUIRE(bitmap.rgba);
    for (size_t i = 0; i < byte_count(&bitmap); i += 4) {
        memcpy(bitmap.rgba + i, rgba, 4);
    }
    return bitmap;
}

static Bitmap noise(uint32_t width, uint32_t height, Random *random) {
    const Bitmap bitmap = flat(width, height, (uint8_t[4]){0});
    for (size_t i = 0; i < byte_count(&bitmap); i++) {
        bitmap.rgba[i] = (uint8_t)random_next(random);
    }
    return bitmap;
}

// The size defaults to the source's.
static MipChain build(const Bitmap *source, MipSettings settings) {
    settings.width = settings.width ? settings.width : source->width;
    settings.height = settings.height ? settings.height : source->height;
    settings.simd = kiln_machine_simd();
    MipChain chain;
    REQUIRE(kiln_mips_build(NULL, &arena, source, &settings, &chain));
    return chain;
}

static void check_flat(const MipChain *chain, uint32_t first_level, const uint8_t rgba[4]) {
    for (const Bitmap *level = chain->levels + first_level; level < chain->levels + chain->count; level++) {
        assert_memory_equal(level->rgba, flat(level->width, level->height, rgba).rgba, byte_count(level));
    }
}

static double to_light(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static double to_srgb(double light) {
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

TEST(the_srgb_tables_follow_the_standard) {
    Transfer transfer;
    kiln_transfer_init(&transfer);
    for (int byte = 0; byte < 256; byte++) {
        assert_true(fabs(transfer.light[byte] - to_light(byte / 255.0)) < 1e-7);
    }
    for (int i = 0; i <= 50000; i++) {
        const float light = (float)i / 50000;
        assert_true(fabs(kiln_transfer_to_srgb(&transfer, light) - to_srgb(light) * 255) < 0.5001);
    }
}

TEST(a_checker_averages_to_188_as_colour_and_128_as_data) {
    const Bitmap checker = flat(64, 32, (uint8_t[]){0, 0, 0, 255});
    for (size_t i = 0; i < byte_count(&checker) / 4; i++) {
        memset(checker.rgba + i * 4, (i + i / 64) % 2 ? 255 : 0, 3);
    }
    const MipChain color = build(&checker, (MipSettings){.kind = TEXEL_COLOR});
    const MipChain data = build(&checker, (MipSettings){.kind = TEXEL_DATA});
    assert_int_equal(color.count, 7);
    assert_memory_equal(color.levels[0].rgba, checker.rgba, byte_count(&checker));
    check_flat(&color, 1, (uint8_t[]){188, 188, 188, 255});
    check_flat(&data, 1, (uint8_t[]){128, 128, 128, 255});
}

TEST(resampling_never_pads_and_levels_halve_down_to_one_texel) {
    static const uint32_t SIZES[][5] = {{1, 1, 4, 4, 3},          {2, 2, 4, 4, 3},    {211, 211, 212, 212, 8},
                                        {681, 400, 684, 400, 10}, {1000, 3, 4, 8, 4}, {16384, 1, 16384, 1, 15}};
    const uint8_t rgba[] = {1, 130, 254, 77};
    for (size_t i = 0; i < KILN_COUNT_OF(SIZES); i++) {
        const uint32_t *size = SIZES[i];
        const Bitmap source = flat(size[0], size[1], rgba);
        const MipChain chain = build(&source, (MipSettings){size[2], size[3], .alpha_is_opacity = i % 2});
        assert_int_equal(chain.count, size[4]);
        for (uint32_t level = 0; level < chain.count; level++) {
            assert_int_equal(chain.levels[level].width, KILN_MAX(size[2] >> level, 1));
            assert_int_equal(chain.levels[level].height, KILN_MAX(size[3] >> level, 1));
        }
        check_flat(&chain, 0, rgba);
    }
}

static Bitmap leaf_on_transparent_black(void) {
    const Bitmap leaf = flat(128, 128, (uint8_t[4]){0});
    for (int y = 0; y < 128; y++) {
        for (int x = 0; x < 128; x++) {
            if (hypot(x - 60, (y - 70) * 2) < 40) {
                memcpy(texel_at(&leaf, (size_t)x, (size_t)y), (uint8_t[]){30, 200, 40, 255}, 4);
            }
        }
    }
    return leaf;
}

TEST(a_green_leaf_on_transparent_black_stays_green) {
    const Bitmap leaf = leaf_on_transparent_black();
    const MipChain chain = build(&leaf, (MipSettings){.width = 132, .alpha_is_opacity = true});
    for (const Bitmap *level = chain.levels; level < chain.levels + chain.count; level++) {
        size_t visible = 0;
        for (size_t i = 0; i < byte_count(level); i += 4) {
            if (level->rgba[i + 3]) {
                assert_memory_equal(level->rgba + i, ((uint8_t[]){30, 200, 40}), 3);
                visible++;
            }
        }
        assert_true(visible > 0);
    }
    assert_int_equal(chain.levels[chain.count - 1].rgba[3], lround(255 * M_PI * 40 * 20 / (128 * 128)));
}

TEST(colour_beneath_zero_alpha_is_kept) {
    Random random = {3};
    const Bitmap source = noise(32, 32, &random);
    const MipChain with_alpha = build(&source, (MipSettings){0});
    for (size_t i = 3; i < byte_count(&source); i += 4) {
        source.rgba[i] = 0;
    }
    for (int weighted = 0; weighted < 2; weighted++) {
        const MipChain hidden = build(&source, (MipSettings){.alpha_is_opacity = weighted});
        for (size_t i = 0; i < byte_count(&hidden.levels[2]); i++) {
            const int expected = i % 4 == 3 ? 0 : with_alpha.levels[2].rgba[i];
            assert_in_range(abs(hidden.levels[2].rgba[i] - expected), 0, (uintmax_t)weighted);
        }
    }
}

TEST(normals_are_renormalised_and_a_flat_one_stays) {
    const uint8_t up[] = {128, 128, 255, 255};
    const Bitmap source = flat(30, 30, up);
    MipChain chain = build(&source, (MipSettings){32, 32, .kind = TEXEL_NORMAL});
    check_flat(&chain, 0, up);

    // Ridges whose sides lean apart, and then sides that cancel altogether.
    static const uint8_t SIDES[][2][3] = {{{37, 128, 218}, {218, 128, 218}}, {{0, 127, 127}, {255, 128, 128}}};
    for (size_t pair = 0; pair < 2; pair++) {
        for (size_t i = 0; i < byte_count(&source) / 4; i++) {
            memcpy(source.rgba + i * 4, SIDES[pair][i % 2], 3);
        }
        chain = build(&source, (MipSettings){.kind = TEXEL_NORMAL});
        check_flat(&chain, 1, up);
    }

    Random random = {4};
    const Bitmap rough = noise(32, 32, &random);
    const Bitmap level = build(&rough, (MipSettings){.kind = TEXEL_NORMAL}).levels[1];
    for (const uint8_t *texel = level.rgba; texel < level.rgba + byte_count(&level); texel += 4) {
        assert_true(fabs(hypot(hypot(texel[0] - 127.5, texel[1] - 127.5), texel[2] - 127.5) - 127.5) < 0.87);
    }
}

static size_t fold(long position, long size, EdgeMode edge) {
    while (position < 0 || position >= size) {
        switch (edge) {
        case EDGE_REPEAT: position += position < 0 ? size : -size; break;
        case EDGE_CLAMP: position = position < 0 ? 0 : size - 1; break;
        case EDGE_MIRROR: position = position < 0 ? -1 - position : 2 * size - 1 - position; break;
        }
    }
    return (size_t)position;
}

static double lanczos(double x) {
    return x == 0 ? 1 : fabs(x) < 3 ? 3 * sin(M_PI * x) * sin(M_PI * x / 3) / (M_PI * M_PI * x * x) : 0;
}

// The definition, in two dimensions at once, in doubles.
static void reference_texel(const Bitmap *source, const MipSettings *settings, size_t x, size_t y, double rgba[4]) {
    const double scale_x = (double)source->width / settings->width;
    const double scale_y = (double)source->height / settings->height;
    const double centre_x = ((double)x + 0.5) * scale_x - 0.5;
    const double centre_y = ((double)y + 0.5) * scale_y - 0.5;
    double total = 0;
    for (long v = (long)centre_y - 10; v <= (long)centre_y + 10; v++) {
        const double weight_y = lanczos(((double)v - centre_y) / fmax(scale_y, 1));
        for (long u = (long)centre_x - 10; u <= (long)centre_x + 10 && weight_y != 0; u++) {
            const double weight = weight_y * lanczos(((double)u - centre_x) / fmax(scale_x, 1));
            const uint8_t *texel =
                texel_at(source, fold(u, source->width, settings->edge_x), fold(v, source->height, settings->edge_y));
            total += weight;
            rgba[0] += weight * to_light(texel[0] / 255.0);
            rgba[3] += weight * texel[3];
        }
    }
    rgba[0] = 255 * to_srgb(fmin(fmax(rgba[0] / total, 0), 1));
    rgba[3] = fmin(fmax(rgba[3] / total, 0), 255);
}

TEST(resampling_matches_the_definition_for_each_pair_of_edge_modes) {
    Random random = {5};
    for (uint32_t round = 0; round < 36; round++) {
        const uint32_t limit = round < 18 ? 6 : 150;
        MipSettings settings = {.edge_x = (EdgeMode)(round % 3), .edge_y = (EdgeMode)(round / 3 % 3)};
        settings.width = 1 + random_below(&random, limit);
        settings.height = 1 + random_below(&random, limit);
        const uint32_t width = settings.width * 3 - (round % 4 ? random_below(&random, settings.width * 3) : 0);
        const Bitmap source = noise(width, 1 + random_below(&random, settings.height * 3), &random);
        const Bitmap result = build(&source, settings).levels[0];
        for (uint32_t sample = 0; sample < 60; sample++) {
            const size_t x = sample < 4 ? sample % 2 * (result.width - 1) : random_below(&random, result.width);
            const size_t y = sample < 4 ? sample / 2 * (result.height - 1) : random_below(&random, result.height);
            double expected[4] = {0};
            reference_texel(&source, &settings, x, y, expected);
            assert_true(fabs(texel_at(&result, x, y)[0] - expected[0]) < 0.51);
            assert_true(fabs(texel_at(&result, x, y)[3] - expected[3]) < 0.51);
        }
    }
}

// A box filter would keep 92% of the coarse wave and 38% of the fine one, which is too fine for the level.
TEST(a_mip_keeps_the_detail_that_fits_and_drops_the_rest) {
    const Bitmap source = flat(64, 4, (uint8_t[4]){0});
    for (size_t i = 0; i < byte_count(&source) / 4; i++) {
        source.rgba[i * 4] = (uint8_t)lround(128 + 100 * cos(2 * M_PI * ((double)i - 0.5) / 8));
        source.rgba[i * 4 + 1] = (uint8_t)lround(128 + 100 * cos(2 * M_PI * ((double)i - 0.5) * 3 / 8));
    }
    const Bitmap level = build(&source, (MipSettings){.kind = TEXEL_DATA}).levels[1];
    assert_in_range(level.rgba[0], 128 + 98, 128 + 102);
    assert_in_range(level.rgba[1], 128 - 3, 128 + 3);
}

TEST(bytes_do_not_depend_on_threads_or_simd) {
    Random random = {6};
    Pool *pool = kiln_pool_create(3, SIZE_MAX);
    const Bitmap source = noise(211, 300, &random);
    for (uint32_t variant = 0; variant < 6; variant++) {
        const MipSettings settings = {212, 300, (TexelKind)(variant % 3), .alpha_is_opacity = variant % 2,
                                      .simd = SIMD_BASELINE};
        MipChain threaded;
        REQUIRE(kiln_mips_build(pool, &arena, &source, &settings, &threaded));
        const MipChain wide = build(&source, settings);
        for (uint32_t i = 0; i < wide.count; i++) {
            assert_memory_equal(wide.levels[i].rgba, threaded.levels[i].rgba, byte_count(&wide.levels[i]));
        }
    }
    kiln_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_srgb_tables_follow_the_standard),
        cmocka_unit_test(a_checker_averages_to_188_as_colour_and_128_as_data),
        cmocka_unit_test(resampling_never_pads_and_levels_halve_down_to_one_texel),
        cmocka_unit_test(a_green_leaf_on_transparent_black_stays_green),
        cmocka_unit_test(colour_beneath_zero_alpha_is_kept),
        cmocka_unit_test(normals_are_renormalised_and_a_flat_one_stays),
        cmocka_unit_test(resampling_matches_the_definition_for_each_pair_of_edge_modes),
        cmocka_unit_test(a_mip_keeps_the_detail_that_fits_and_drops_the_rest),
        cmocka_unit_test(bytes_do_not_depend_on_threads_or_simd),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
