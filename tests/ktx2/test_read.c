#include "ktx2/pictures.h"

#include "ktx2/ktx2.h"
#include "ktx2/read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

// Where the header keeps them.
enum {
    VK_FORMAT = 12,
    WIDTH = 20,
    HEIGHT = 24,
    DEPTH = 28,
    LAYERS = 32,
    FACES = 36,
    LEVELS = 40,
    SCHEME = 44,
    DESCRIPTOR = 48,
    KEYS = 56,
};

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

typedef struct Chain {
    uint32_t count;
    Bitmap levels[KTX2_MAX_LEVELS];
} Chain;

// 20x12, 10x6, 5x3, 2x1 and 1x1.
static Chain varied_chain(Content content) {
    Random random = {content};
    Chain chain = {.count = 5};
    for (uint32_t i = 0; i < chain.count; i++) {
        chain.levels[i] = picture_varied(&arena, 20U >> i, KILN_MAX(12U >> i, 1), content, &random);
    }
    return chain;
}

static Ktx2Result encode(const Chain *chain, Ktx2ColorModel model) {
    const Ktx2Settings settings = {.writer = "kiln test", .etc1s_quality = 50, .srgb = true};
    Ktx2Result result;
    REQUIRE((model == KTX2_MODEL_ETC1S ? kiln_ktx2_encode_etc1s : kiln_ktx2_encode_uastc)(
        NULL, &arena, chain->levels, chain->count, &settings, &result));
    return result;
}

static Bytes sample(Ktx2ColorModel model) {
    const Chain chain = varied_chain(CONTENT_ALPHA);
    return encode(&chain, model).file;
}

static Chain decode(Bytes file, uint32_t max_levels) {
    Chain chain;
    Failure failure;
    REQUIRE(kiln_ktx2_decode(file, &arena, chain.levels, max_levels, &chain.count, &failure));
    return chain;
}

static Bytes with_word(Bytes file, size_t offset, uint32_t value) {
    uint8_t *copy = KILN_COPY(&arena, uint8_t, file.data, file.size);
    memcpy(copy + offset, &value, 4);
    return (Bytes){copy, file.size};
}

static Bytes with_keys(Bytes file, const char *keys, uint32_t size) {
    uint8_t *copy = KILN_ALLOC(&arena, uint8_t, file.size + size);
    memcpy(copy, file.data, file.size);
    memcpy(copy + file.size, keys, size);
    memcpy(copy + KEYS, (const uint32_t[]){(uint32_t)file.size, size}, 8);
    return (Bytes){copy, file.size + size};
}

// One level of UASTC blocks, or of a plain format.
static Bytes wrap(Bytes data, uint32_t width, uint32_t height, uint32_t vk_format, Ktx2Scheme scheme) {
    Ktx2Level level = {data, data.size};
    if (scheme == KTX2_SCHEME_ZSTANDARD) {
        const size_t room = ZSTD_compressBound(data.size);
        uint8_t *packed = KILN_ALLOC(&arena, uint8_t, room);
        level.stored = (Bytes){packed, ZSTD_compress(packed, room, data.data, data.size, 1)};
    }
    const Ktx2Format format = {KTX2_MODEL_UASTC, false, 1, 16, {KTX2_UASTC_RGBA}};
    const Ktx2Contents contents = {width, height, format, scheme, "", {0}, &level, 1};
    Bytes file;
    REQUIRE(kiln_ktx2_write(&arena, &contents, &file));
    return with_word(file, VK_FORMAT, vk_format);
}

static void check_refused(Bytes file, const char *words) {
    Arena output = {0};
    Bitmap level;
    uint32_t count = 1;
    Failure failure = {0};
    assert_false(kiln_ktx2_decode(file, &output, &level, 1, &count, &failure));
    if (!strstr(failure.cause, words)) {
        fail_msg("\"%s\" lacks \"%s\"", failure.cause, words);
    }
    assert_int_equal(count, 0);
    assert_null(output.blocks);
}

static void check_text(Bytes value, const char *text) {
    assert_int_equal(value.size, strlen(text));
    assert_memory_equal(value.data, text, value.size);
}

TEST(the_header_descriptor_and_keys_are_reported) {
    Ktx2File parsed;
    Failure failure;
    const Bytes file = sample(KTX2_MODEL_ETC1S);
    REQUIRE(kiln_ktx2_parse(file, &parsed, &failure));
    const uint32_t header[] = {parsed.vk_format,   parsed.type_size,  parsed.width,       parsed.height, parsed.depth,
                               parsed.layer_count, parsed.face_count, parsed.level_count, parsed.scheme};
    assert_memory_equal(header, ((const uint32_t[]){0, 1, 20, 12, 0, 0, 1, 5, 1}), sizeof header);
    const Ktx2Descriptor descriptor = {163, 1, 2, 0, {4, 4, 1, 1}, {8, 8}, 2, {0, 15}, {0, 0x10}};
    assert_memory_equal(&parsed.descriptor, &descriptor, sizeof descriptor);
    assert_ptr_equal(parsed.levels[0].stored.data + parsed.levels[0].stored.size, file.data + file.size);
    check_text(parsed.writer, "kiln test");
    assert_null(parsed.swizzle.data);

    static const char KEYS_DATA[] = "\x12\0\0\0KTXorientation\0ru\0\0\0\x0F\0\0\0KTXswizzle\0rrrg";
    REQUIRE(kiln_ktx2_parse(with_keys(file, KEYS_DATA, sizeof KEYS_DATA), &parsed, &failure));
    check_text(parsed.orientation, "ru");
    check_text(parsed.swizzle, "rrrg");
}

TEST(decoding_shows_the_error_that_the_etc1s_encoder_measured) {
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Chain source = varied_chain(content);
        const Ktx2Result result = encode(&source, KTX2_MODEL_ETC1S);
        const Chain decoded = decode(result.file, 1);
        REQUIRE(decoded.count == 1);
        double sum = 0;
        for (size_t i = 0; i < picture_bytes(source.levels); i++) {
            const int gap = i % 4 == 3 ? 0 : decoded.levels[0].rgba[i] - source.levels[0].rgba[i];
            sum += gap * gap;
        }
        assert_true(fabs(sum / (20 * 12 * 3) - result.mean_squared_error) < 1e-9);
        assert_int_equal(kiln_bitmap_is_opaque(decoded.levels), kiln_bitmap_is_opaque(source.levels));
    }
}

TEST(uastc_gives_the_texels_of_its_blocks_with_zstandard_or_without) {
    const Chain source = varied_chain(CONTENT_ALPHA);
    const Chain decoded = decode(encode(&source, KTX2_MODEL_UASTC).file, KTX2_MAX_LEVELS);
    REQUIRE(decoded.count == source.count);
    for (uint32_t i = 0; i < source.count; i++) {
        const Bitmap *level = &source.levels[i];
        const Encoded expected = picture_encode_with(&arena, level, (UastcOptions){0});
        assert_memory_equal(&decoded.levels[i], level, offsetof(Bitmap, rgba));
        assert_memory_equal(decoded.levels[i].rgba, expected.decoded.rgba, picture_bytes(level));
        const Bytes blocks = {expected.blocks, kiln_uastc_block_count(level) * UASTC_BLOCK_BYTES};
        const Chain bare = decode(wrap(blocks, level->width, level->height, 0, KTX2_SCHEME_NONE), 1);
        assert_memory_equal(bare.levels[0].rgba, expected.decoded.rgba, picture_bytes(level));
    }
}

TEST(plain_formats_are_filled_out_with_zero_and_opaque) {
    static const uint8_t DATA[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static const uint32_t FORMATS[4][2] = {{9, 15}, {16, 22}, {23, 29}, {37, 43}};
    static const uint8_t EXPECTED[4][8] = {{1, 0, 0, 255, 2, 0, 0, 255},
                                           {1, 2, 0, 255, 3, 4, 0, 255},
                                           {1, 2, 3, 255, 4, 5, 6, 255},
                                           {1, 2, 3, 4, 5, 6, 7, 8}};
    for (size_t i = 0; i < 16; i++) {
        const Ktx2Scheme scheme = i & 2 ? KTX2_SCHEME_ZSTANDARD : KTX2_SCHEME_NONE;
        const Bytes file = wrap((Bytes){DATA, (i / 4 + 1) * 2}, 1, 2, FORMATS[i / 4][i % 2], scheme);
        const Chain decoded = decode(with_word(file, LEVELS, i % 2), KTX2_MAX_LEVELS);
        REQUIRE(decoded.count == 1);
        assert_memory_equal(decoded.levels[0].rgba, EXPECTED[i / 4], 8);
    }
}

static Bytes with_channel(Bytes file, size_t sample, uint8_t channel) {
    uint8_t *copy = KILN_COPY(&arena, uint8_t, file.data, file.size);
    copy[kiln_load_u32(file.data + DESCRIPTOR) + KTX2_DESCRIPTOR_BYTES + sample * KTX2_SAMPLE_BYTES + 3] = channel;
    return (Bytes){copy, file.size};
}

static Bytes solid(Ktx2ColorModel model, const uint8_t color[4]) {
    Chain chain = {1, {{4, 4, KILN_ALLOC(&arena, uint8_t, 64)}}};
    for (size_t i = 0; i < 64; i++) {
        chain.levels[0].rgba[i] = color[i % 4];
    }
    return encode(&chain, model).file;
}

static void check_solid(Bytes file, int red, int green, int blue, int alpha) {
    const int expected[] = {red, green, blue, alpha};
    const Chain decoded = decode(file, 1);
    for (size_t i = 0; i < 64; i++) {
        assert_in_range(abs(decoded.levels[0].rgba[i] - expected[i % 4]), 0, 2);
    }
}

TEST(components_go_where_the_descriptor_says) {
    const Bytes uastc = solid(KTX2_MODEL_UASTC, (const uint8_t[]){40, 90, 140, 200});
    check_solid(with_channel(uastc, 0, KTX2_UASTC_RGBA), 40, 90, 140, 200);
    check_solid(with_channel(uastc, 0, KTX2_UASTC_RGB), 40, 90, 140, 255);
    check_solid(with_channel(uastc, 0, KTX2_UASTC_RRR), 40, 40, 40, 255);
    check_solid(with_channel(uastc, 0, KTX2_UASTC_RRRG), 40, 200, 0, 255);
    check_solid(with_channel(uastc, 0, KTX2_UASTC_RG), 40, 90, 0, 255);

    const Bytes two_slices = solid(KTX2_MODEL_ETC1S, (const uint8_t[]){40, 40, 40, 200});
    check_solid(two_slices, 40, 40, 40, 200);
    check_solid(with_channel(with_channel(two_slices, 0, KTX2_ETC1S_RRR), 1, KTX2_ETC1S_GGG), 40, 200, 0, 255);
    const Bytes one_slice = solid(KTX2_MODEL_ETC1S, (const uint8_t[]){40, 40, 40, 255});
    check_solid(with_channel(one_slice, 0, KTX2_ETC1S_RRR), 40, 40, 40, 255);
}

TEST(a_swizzle_applies_to_the_components_that_the_descriptor_gives) {
    const Bytes file = solid(KTX2_MODEL_UASTC, (const uint8_t[]){40, 90, 140, 200});
    check_solid(with_keys(file, "\x10\0\0\0KTXswizzle\0a1r0", 20), 200, 255, 40, 0);
    check_solid(with_keys(with_channel(file, 0, KTX2_UASTC_RRRG), "\x10\0\0\0KTXswizzle\0gbrg", 20), 200, 0, 40, 200);
    check_refused(with_keys(file, "\x10\0\0\0KTXswizzle\0rgbx", 20), "KTXswizzle");
    check_refused(with_keys(file, "\x0F\0\0\0KTXswizzle\0rgb", 19), "KTXswizzle");
}

TEST(what_is_not_supported_is_refused_by_name_before_allocating) {
    const Bytes file = sample(KTX2_MODEL_UASTC);
    check_refused((Bytes){0}, "not a KTX2");
    check_refused(with_word(file, FACES, 6), "cubemap");
    check_refused(with_word(file, LAYERS, 1), "array");
    check_refused(with_word(file, DEPTH, 2), "3D");
    check_refused(with_word(file, HEIGHT, 0), "1D");
    check_refused(with_keys(file, "\x0C\0\0\0KTXanimData", 16), "video");
    check_refused(with_word(file, VK_FORMAT, 145), "Vulkan format 145");
    check_refused(with_word(file, kiln_load_u32(file.data + DESCRIPTOR) + 12, 167), "colour model 167");
    check_refused(with_word(file, SCHEME, 3), "ZLIB");
    check_refused(with_word(file, LEVELS, 6), "6 levels");
    check_refused(with_word(file, WIDTH, 0), "zero");
    check_refused(with_word(file, WIDTH, UINT32_MAX), "limit");
    check_refused(with_word(file, WIDTH, 16384), "needs");
    const Bytes huge = with_word(with_word(file, WIDTH, 16384), HEIGHT, 16384);
    check_refused(with_word(huge, KTX2_HEADER_BYTES + 16, 16384 * 16384), "Zstandard");
}

// From a copy of exactly the file's size, so that a sanitizer sees any read beyond it.
static bool decodes(Bytes file, Random *damage) {
    uint8_t *copy = malloc(KILN_MAX(file.size, 1));
    REQUIRE(copy);
    memcpy(copy, file.data, file.size);
    for (uint32_t left = damage ? 1 + random_below(damage, 3) : 0; left > 0; left--) {
        const uint32_t change = random_below(damage, 2) ? 1U << random_below(damage, 8) : random_below(damage, 256);
        copy[random_below(damage, (uint32_t)file.size)] ^= (uint8_t)change;
    }
    Arena output = {0};
    Chain chain;
    Failure failure = {0};
    const bool ok =
        kiln_ktx2_decode((Bytes){copy, file.size}, &output, chain.levels, KTX2_MAX_LEVELS, &chain.count, &failure);
    kiln_arena_free(&output);
    free(copy);
    assert_int_equal(chain.count > 0, ok);
    assert_int_equal(failure.cause[0] == 0, ok);
    assert_false(failure.out_of_memory);
    return ok;
}

TEST(a_cut_file_is_refused_and_a_damaged_one_is_decoded_or_refused) {
    const Chain source = varied_chain(CONTENT_ALPHA);
    const Bytes blocks = {picture_encode(&arena, source.levels).blocks, (size_t)15 * UASTC_BLOCK_BYTES};
    const Bytes files[] = {sample(KTX2_MODEL_ETC1S), sample(KTX2_MODEL_UASTC),
                           wrap(blocks, 20, 12, 0, KTX2_SCHEME_NONE), wrap(blocks, 10, 8, 23, KTX2_SCHEME_ZSTANDARD)};
    Random random = {7};
    for (size_t i = 0; i < KILN_COUNT_OF(files); i++) {
        for (size_t size = 0; size <= files[i].size; size++) {
            assert_int_equal(decodes((Bytes){files[i].data, size}, NULL), size == files[i].size);
        }
        const uint32_t trials = 1500;
        uint32_t survivors = 0;
        for (uint32_t trial = 0; trial < trials; trial++) {
            survivors += decodes(files[i], &random);
        }
        assert_in_range(survivors, 1, trials - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_descriptor_and_keys_are_reported),
        cmocka_unit_test(decoding_shows_the_error_that_the_etc1s_encoder_measured),
        cmocka_unit_test(uastc_gives_the_texels_of_its_blocks_with_zstandard_or_without),
        cmocka_unit_test(plain_formats_are_filled_out_with_zero_and_opaque),
        cmocka_unit_test(components_go_where_the_descriptor_says),
        cmocka_unit_test(a_swizzle_applies_to_the_components_that_the_descriptor_gives),
        cmocka_unit_test(what_is_not_supported_is_refused_by_name_before_allocating),
        cmocka_unit_test(a_cut_file_is_refused_and_a_damaged_one_is_decoded_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
