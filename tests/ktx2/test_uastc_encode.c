#include "ktx2/pictures.h"

#include "ktx2/ktx2.h"
#include "ktx2/uastc/decode.h"
#include "ktx2/uastc/encode.h"
#include "ktx2/uastc/search.h"

#include <stdlib.h>
#include <string.h>

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

static int worst_error(const Bitmap *source) {
    const Bitmap decoded = picture_encode(&arena, source).decoded;
    int worst = 0;
    for (size_t i = 0; i < picture_bytes(source); i++) {
        worst = KILN_MAX(worst, abs(source->rgba[i] - decoded.rgba[i]));
    }
    return worst;
}

static uint32_t weighted_error(const uint8_t *a, const uint8_t *b, uint32_t alpha_importance) {
    uint32_t sum = 0;
    for (size_t i = 0; i < sizeof(uint8_t[UASTC_TEXELS][4]); i++) {
        sum += (uint32_t)((a[i] - b[i]) * (a[i] - b[i])) * (i % 4 == UASTC_ALPHA ? alpha_importance : 1);
    }
    return sum;
}

static uint32_t random_color(Random *random, Content content) {
    const uint32_t rgba = (uint32_t)random_next(random);
    const bool grey = content == CONTENT_GREY || content == CONTENT_GREY_ALPHA;
    const bool opaque = content == CONTENT_GREY || content == CONTENT_COLOR;
    return (grey ? (rgba & 0xFF000000) | (rgba & 255) * 0x010101 : rgba) | (opaque ? 0xFF000000 : 0);
}

TEST(blocks_of_one_or_two_colours_are_exact) {
    Random random = {1};
    for (uint32_t round = 0; round < 800; round++) {
        const Content content = (Content)(round % CONTENT_COUNT);
        const uint32_t colors[2] = {random_color(&random, content), random_color(&random, content)};
        const bool solid = round < 100;
        const Bitmap block = picture_blank(&arena, 4, 4);
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            memcpy(block.rgba + i * 4, &colors[solid ? 0 : random_below(&random, 2)], 4);
        }
        assert_int_equal(worst_error(&block), 0);
    }
}

TEST(a_grey_ramp_of_sixteen_values_is_within_one_step) {
    for (size_t start = 0; start <= 240; start++) {
        const Bitmap block = picture_blank(&arena, 4, 4);
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            memset(block.rgba + i * 4, (int)(start + i), 3);
            block.rgba[i * 4 + 3] = 255;
        }
        assert_in_range(worst_error(&block), 0, 1);
    }
}

// One line would be off by 60.
TEST(a_channel_that_varies_on_its_own_gets_the_second_plane) {
    for (size_t own = 0; own < 4; own++) {
        const Bitmap block = picture_blank(&arena, 4, 4);
        for (size_t i = 0; i < sizeof(uint8_t[UASTC_TEXELS][4]); i++) {
            block.rgba[i] = (uint8_t)(i % 4 == own ? 60 + i / 16 * 40
                                      : i % 4 == 3 ? 255
                                                   : 20 * (i % 4) + i / 4 % 4 * 50);
        }
        assert_in_range(worst_error(&block), 0, own == 3 ? 3 : 1);
    }
}

// Endpoints of mode 4 are 6.5 apart.
TEST(two_lines_are_found_in_every_pattern) {
    const uint8_t ends[2][2][4] = {{{250, 10, 10, 255}, {130, 20, 220, 255}}, {{10, 240, 30, 255}, {20, 90, 10, 255}}};
    for (uint32_t pattern = 0; pattern < UASTC_TWO_SUBSET_PATTERNS; pattern++) {
        const Bitmap block = picture_blank(&arena, 4, 4);
        size_t counts[2] = {0};
        for (size_t i = 0; i < UASTC_TEXELS; i++) {
            const size_t subset = kiln_uastc_subset_texels(4, pattern, 1) >> i & 1;
            memcpy(block.rgba + i * 4, ends[subset][counts[subset]++ % 2], 4);
        }
        assert_in_range(worst_error(&block), 0, 3);
    }
}

TEST(opaque_stays_opaque_and_grey_stays_grey) {
    Random random = {2};
    const UastcOptions variants[] = {{.effort = 0}, {.effort = 1}, {.effort = 3}, {.effort = 1, .rdo_strength = 50}};
    for (size_t round = 0; round < CONTENT_COUNT * KILN_COUNT_OF(variants); round++) {
        const Content content = (Content)(round % CONTENT_COUNT);
        const Bitmap source = picture_varied(&arena, 96, 96, content, &random);
        const Encoded encoded = picture_encode_with(&arena, &source, variants[round / CONTENT_COUNT]);
        const bool opaque = content == CONTENT_COLOR || content == CONTENT_GREY;
        assert_int_equal(encoded.translucent, !opaque);
        for (size_t i = 0; i < picture_bytes(&source); i += 4) {
            const uint8_t *texel = encoded.decoded.rgba + i;
            assert_true(!opaque || texel[3] == 255);
            assert_true(content < CONTENT_GREY || (texel[0] == texel[1] && texel[1] == texel[2]));
        }
    }
}

TEST(an_overhanging_block_repeats_the_edge) {
    Random random = {3};
    for (uint32_t size = 0; size < 100; size++) {
        const Bitmap source = picture_varied(&arena, size % 10 + 1, size / 10 + 1, CONTENT_ALPHA, &random);
        const Bitmap padded = picture_blank(&arena, (source.width + 3) / 4 * 4, (source.height + 3) / 4 * 4);
        for (size_t y = 0; y < padded.height; y++) {
            for (size_t x = 0; x < padded.width; x++) {
                memcpy(picture_texel(&padded, x, y),
                       picture_texel(&source, KILN_MIN(x, source.width - 1), KILN_MIN(y, source.height - 1)), 4);
            }
        }
        assert_memory_equal(picture_encode(&arena, &source).blocks, picture_encode(&arena, &padded).blocks,
                            picture_bytes(&padded) / 4);
    }
}

TEST(a_block_does_not_depend_on_its_neighbours) {
    Random random = {4};
    for (Content content = 0; content < CONTENT_COUNT; content++) {
        const Bitmap column = picture_varied(&arena, 4, 4 * (UASTC_CHUNK_BLOCKS + 9), content, &random);
        memcpy(picture_texel(&column, 0, 40), picture_texel(&column, 0, 36), sizeof(uint8_t[UASTC_TEXELS][4]));
        const uint8_t *blocks = picture_encode(&arena, &column).blocks;
        for (size_t i = 0; i < column.height / 4; i++) {
            const Bitmap alone = {4, 4, picture_texel(&column, 0, i * 4)};
            assert_memory_equal(picture_encode(&arena, &alone).blocks, blocks + i * UASTC_BLOCK_BYTES,
                                UASTC_BLOCK_BYTES);
        }
    }
}

// Checks that the kernels know their own result, and returns the total error.
static double search(UastcChunk *chunk, const UastcPlan *plan, uint32_t *modes_seen) {
    UastcQueue queue = {0};
    for (uint32_t i = 0; i < UASTC_CHUNK_BLOCKS; i++) {
        kiln_uastc_queue_if(&queue, i, true);
    }
    kiln_uastc_search(chunk, &queue, plan, kiln_machine_simd());
    double total = 0;
    for (uint32_t i = 0; i < UASTC_CHUNK_BLOCKS; i++) {
        uint8_t packed[UASTC_BLOCK_BYTES];
        uint8_t rgba[UASTC_TEXELS * 4];
        kiln_uastc_pack(chunk->tables, &chunk->best[i], packed);
        assert_true(kiln_uastc_decode_block(packed, rgba));
        assert_memory_equal(rgba, chunk->decoded[i], sizeof rgba);
        uint32_t trial = 0;
        while (plan->trials[trial].mode != chunk->best[i].mode) {
            trial++;
        }
        const uint32_t error = weighted_error(rgba, chunk->source[i], (uint32_t)plan->alpha_importance);
        assert_true(chunk->costs[i] == (float)error + plan->trials[trial].charge);
        *modes_seen |= 1U << chunk->best[i].mode;
        total += error;
    }
    return total;
}

TEST(the_estimates_lose_little_against_trying_everything) {
    Random random = {5};
    UastcTables tables;
    kiln_uastc_tables_init(&tables);
    UastcChunk *chunk = KILN_ALLOC(&arena, UastcChunk, 1);
    REQUIRE(chunk);
    chunk->tables = &tables;
    uint32_t modes_seen = 0;
    uint32_t modes_planned = 0;
    const Content contents[UASTC_KIND_COUNT] = {CONTENT_COLOR, CONTENT_ALPHA, CONTENT_GREY, CONTENT_GREY_ALPHA};
    for (UastcKind kind = 0; kind < UASTC_KIND_COUNT; kind++) {
        const Bitmap column = picture_varied(&arena, 4, 4 * UASTC_CHUNK_BLOCKS, contents[kind], &random);
        memcpy(chunk->source, column.rgba, sizeof chunk->source);
        UastcPlan plan = kiln_uastc_plan(kind, KILN_DEFAULT_UASTC_EFFORT, 0);
        const double guided = search(chunk, &plan, &modes_seen);
        plan.optimism = plan.split_threshold = 0;
        assert_true(guided <= search(chunk, &plan, &modes_seen) * 1.1);
        for (uint32_t t = 0; t < plan.count; t++) {
            modes_planned |= 1U << plan.trials[t].mode;
        }
    }
    assert_int_equal(modes_seen, modes_planned);
}

// Copying a neighbour would be off by two in each channel, which the full price of bits would pay for.
TEST(optimisation_does_not_turn_a_gentle_ramp_into_steps) {
    const Bitmap ramp = picture_blank(&arena, 256, 4);
    for (size_t i = 0; i < picture_bytes(&ramp); i++) {
        ramp.rgba[i] = (uint8_t)(i % 4 == UASTC_ALPHA ? 255 : 30 * (i % 4) + i / 4 % ramp.width / 2);
    }
    const Bitmap decoded = picture_encode_with(&arena, &ramp, (UastcOptions){.effort = 1, .rdo_strength = 1}).decoded;
    for (size_t i = 0; i < picture_bytes(&ramp); i++) {
        assert_in_range(abs(ramp.rgba[i] - decoded.rgba[i]), 0, 1);
    }
}

TEST(hints_are_made_for_the_optimised_texels) {
    Random random = {6};
    UastcEncoder encoder;
    kiln_uastc_encoder_init(&encoder, (UastcOptions){.effort = 1, .rdo_strength = 20});
    UastcChunk *chunk = KILN_ALLOC(&arena, UastcChunk, 2);
    REQUIRE(chunk);
    chunk->tables = &encoder.tables;
    UastcQueue queue = {0};
    for (uint32_t i = 0; i < UASTC_CHUNK_BLOCKS; i++) {
        kiln_uastc_queue_if(&queue, i, true);
    }
    const Bitmap column = picture_varied(&arena, 4, 4 * UASTC_CHUNK_BLOCKS, CONTENT_ALPHA, &random);
    memcpy(chunk->source, column.rgba, sizeof chunk->source);
    kiln_uastc_search(chunk, &queue, &encoder.plans[UASTC_KIND_ALPHA], kiln_machine_simd());
    UastcChunk *again = &chunk[1];
    for (uint32_t i = 0; i < UASTC_CHUNK_BLOCKS; i++) {
        uint8_t packed[UASTC_BLOCK_BYTES];
        kiln_uastc_pack(chunk->tables, &chunk->best[i], packed);
        assert_true(kiln_uastc_decode_block(packed, again->decoded[i]));
        again->best[i] = chunk->best[i];
    }
    assert_memory_equal(again->decoded, chunk->decoded, sizeof chunk->decoded);
    kiln_uastc_hint_etc_baseline(again, &queue, false);
    kiln_uastc_hint_eac_baseline(again, &queue);
    assert_memory_equal(again->best, chunk->best, sizeof chunk->best);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_of_one_or_two_colours_are_exact),
        cmocka_unit_test(a_grey_ramp_of_sixteen_values_is_within_one_step),
        cmocka_unit_test(a_channel_that_varies_on_its_own_gets_the_second_plane),
        cmocka_unit_test(two_lines_are_found_in_every_pattern),
        cmocka_unit_test(opaque_stays_opaque_and_grey_stays_grey),
        cmocka_unit_test(an_overhanging_block_repeats_the_edge),
        cmocka_unit_test(a_block_does_not_depend_on_its_neighbours),
        cmocka_unit_test(the_estimates_lose_little_against_trying_everything),
        cmocka_unit_test(optimisation_does_not_turn_a_gentle_ramp_into_steps),
        cmocka_unit_test(hints_are_made_for_the_optimised_texels),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
