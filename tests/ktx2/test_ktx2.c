#include "ktx2/pictures.h"

#include "ktx2/container.h"
#include "ktx2/ktx2.h"

#include <string.h>
#include <zstd.h>

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

typedef struct Chain {
    uint32_t count;
    Bitmap levels[15];
} Chain;

static Chain varied_chain(uint32_t width, uint32_t height, Content content) {
    Random random = {width};
    Chain chain = {0};
    for (; width || height; width /= 2, height /= 2) {
        chain.levels[chain.count++] = picture_varied(&arena, KILN_MAX(width, 1), KILN_MAX(height, 1), content, &random);
    }
    return chain;
}

static Ktx2Result encode_fully(Pool *pool, const Chain *chain, Ktx2Settings settings) {
    settings.writer = "kiln test";
    Ktx2Result result;
    REQUIRE(kiln_ktx2_encode_uastc(pool, &arena, chain->levels, chain->count, &settings, &result));
    return result;
}

static Bytes encode(Pool *pool, const Chain *chain, Ktx2Settings settings) {
    return encode_fully(pool, chain, settings).file;
}

static const uint8_t *descriptor_of(Bytes file) {
    return file.data + kiln_load_u32(file.data + 48);
}

static void check_equal(Bytes a, Bytes b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

TEST(the_header_descriptor_and_keys_follow_the_specification) {
    const Chain chain = varied_chain(20, 8, CONTENT_COLOR);
    const Bytes file = encode(NULL, &chain, (Ktx2Settings){.srgb = true});
    const uint32_t header[17] = {0, 1, 20, 8, 0, 0, 1, 5, 2, 200, 44, 244, 24};
    const uint32_t descriptor[11] = {44, 0, 0x00280002, 0x000201A6, 0x0303, 16, 0, 0x007F0000, 0, 0, UINT32_MAX};
    assert_memory_equal(file.data, "\xABKTX 20\xBB\r\n\x1A\n", 12);
    assert_memory_equal(file.data + 12, header, sizeof header);
    assert_memory_equal(file.data + 200, descriptor, sizeof descriptor);
    assert_memory_equal(file.data + 244, "\x14\0\0\0KTXwriter\0kiln test", 24);
}

TEST(data_states_no_primaries_and_alpha_is_declared_only_when_used) {
    const Chain opaque = varied_chain(8, 8, CONTENT_GREY);
    const Chain translucent = varied_chain(8, 8, CONTENT_ALPHA);
    assert_int_equal(kiln_load_u32(descriptor_of(encode(NULL, &opaque, (Ktx2Settings){0})) + 12), 0x000100A6);
    assert_int_equal(descriptor_of(encode(NULL, &opaque, (Ktx2Settings){0}))[31], 0);
    assert_int_equal(descriptor_of(encode(NULL, &translucent, (Ktx2Settings){0}))[31], 3);
}

TEST(ignoring_alpha_is_the_same_as_having_none) {
    const Chain opaque = varied_chain(36, 28, CONTENT_COLOR);
    const Chain translucent = varied_chain(36, 28, CONTENT_ALPHA);
    check_equal(encode(NULL, &opaque, (Ktx2Settings){0}),
                encode(NULL, &translucent, (Ktx2Settings){.ignore_alpha = true}));
}

TEST(levels_are_single_frames_stored_smallest_first_without_gaps) {
    const Chain chain = varied_chain(212, 100, CONTENT_ALPHA);
    const Bytes file = encode(NULL, &chain, (Ktx2Settings){.uastc_effort = KILN_DEFAULT_UASTC_EFFORT});
    uint64_t end = file.size;
    for (size_t i = 0; i < chain.count; i++) {
        const uint8_t *entry = file.data + 80 + i * 24;
        const uint64_t offset = kiln_load_u64(entry);
        const uint64_t stored = kiln_load_u64(entry + 8);
        const size_t size = (size_t)((chain.levels[i].width + 3) / 4) * ((chain.levels[i].height + 3) / 4) * 16;
        uint8_t *blocks = kiln_arena_alloc(&arena, size, 1);
        assert_int_equal(offset + stored, end);
        assert_int_equal(kiln_load_u64(entry + 16), size);
        assert_int_equal(ZSTD_findFrameCompressedSize(file.data + offset, stored), stored);
        assert_int_equal(ZSTD_decompress(blocks, size, file.data + offset, stored), size);
        assert_memory_equal(blocks, picture_encode(&arena, &chain.levels[i]).blocks, size);
        end = offset;
    }
    assert_int_equal(end, kiln_load_u32(file.data + 56) + kiln_load_u32(file.data + 60));
}

TEST(global_data_is_aligned_and_a_second_sample_is_described) {
    const Ktx2Level level = {{(const uint8_t *)"level", 5}, 0};
    const Ktx2Contents contents = {
        4, 4, {163, false, 2, 8, {0, 15}}, KTX2_SCHEME_BASIS_LZ, "abc", {(const uint8_t *)"all", 3}, &level, 1};
    Bytes file;
    REQUIRE(kiln_ktx2_write(&arena, &contents, &file));
    assert_int_equal(kiln_load_u32(file.data + 52), 60);
    assert_int_equal(kiln_load_u64(descriptor_of(file) + 20), 0x0808);
    assert_int_equal(kiln_load_u32(descriptor_of(file) + 44), 0x0F3F0040);
    assert_int_equal(kiln_load_u64(file.data + 64), 184);
    assert_int_equal(kiln_load_u64(file.data + 72), 3);
    check_equal((Bytes){file.data + 184, file.size - 184}, (Bytes){(const uint8_t *)"alllevel", 8});
}

TEST(bytes_do_not_depend_on_threads_or_simd) {
    const Ktx2Settings variants[] = {{.uastc_effort = 0},
                                     {.uastc_effort = 1},
                                     {.uastc_effort = 3},
                                     {.uastc_effort = 1, .uastc_rdo = 1},
                                     {.uastc_effort = 2, .uastc_rdo = 20}};
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Chain chain = varied_chain(260, 212, content);
        Pool *pool = kiln_pool_create(2 + 2 * content, SIZE_MAX);
        REQUIRE(pool);
        for (size_t i = 0; i < KILN_COUNT_OF(variants); i++) {
            Ktx2Settings widest = variants[i];
            widest.simd = kiln_machine_simd();
            check_equal(encode(pool, &chain, variants[i]), encode(NULL, &chain, widest));
        }
        kiln_pool_destroy(pool);
    }
}

TEST(the_reported_error_is_that_of_the_decoded_colours) {
    for (uint32_t round = 0; round < 2 * CONTENT_COUNT; round++) {
        const Chain chain = varied_chain(132, 100, (Content)(round / 2));
        const Bitmap *top = &chain.levels[0];
        for (size_t y = 0; y < 4; y++) { // a repeated block and a solid one
            memcpy(picture_texel(top, 12, y), picture_texel(top, 8, y), 16);
            memset(picture_texel(top, 16, y), 255, 16);
        }
        const UastcOptions options = {.effort = 1, .rdo_strength = round % 2 ? 8.0F : 0.0F};
        const Bitmap decoded = picture_encode_with(&arena, top, options).decoded;
        double sum = 0;
        for (size_t i = 0; i < picture_bytes(top); i++) {
            const int miss = i % 4 == UASTC_ALPHA ? 0 : top->rgba[i] - decoded.rgba[i];
            sum += miss * miss;
        }
        const Ktx2Settings settings = {.uastc_effort = options.effort, .uastc_rdo = options.rdo_strength};
        assert_true(sum > 0);
        assert_true(encode_fully(NULL, &chain, settings).mean_squared_error == sum / (top->width * top->height * 3));
    }
}

TEST(each_effort_leaves_less_error) {
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Chain chain = varied_chain(132, 100, content);
        double errors[UASTC_EFFORT_COUNT];
        for (uint32_t effort = 0; effort < UASTC_EFFORT_COUNT; effort++) {
            errors[effort] = encode_fully(NULL, &chain, (Ktx2Settings){.uastc_effort = effort}).mean_squared_error;
            assert_true(effort == 0 || errors[effort] < errors[effort - 1]);
        }
    }
}

TEST(each_strength_gives_a_smaller_file) {
    const double strengths[] = {0, 0.5, 1, 2, 5, 15, 50};
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Chain chain = varied_chain(260, 212, content);
        size_t previous = SIZE_MAX;
        for (size_t i = 0; i < KILN_COUNT_OF(strengths); i++) {
            const size_t size = encode(NULL, &chain, (Ktx2Settings){.uastc_effort = 1, .uastc_rdo = strengths[i]}).size;
            assert_true(size < previous);
            previous = size;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_descriptor_and_keys_follow_the_specification),
        cmocka_unit_test(data_states_no_primaries_and_alpha_is_declared_only_when_used),
        cmocka_unit_test(ignoring_alpha_is_the_same_as_having_none),
        cmocka_unit_test(levels_are_single_frames_stored_smallest_first_without_gaps),
        cmocka_unit_test(global_data_is_aligned_and_a_second_sample_is_described),
        cmocka_unit_test(bytes_do_not_depend_on_threads_or_simd),
        cmocka_unit_test(the_reported_error_is_that_of_the_decoded_colours),
        cmocka_unit_test(each_effort_leaves_less_error),
        cmocka_unit_test(each_strength_gives_a_smaller_file),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
