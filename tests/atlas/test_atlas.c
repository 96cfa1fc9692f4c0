#include "guarantees.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

typedef struct Soup {
    float *positions;
    uint32_t *indices;
    uint32_t triangle_count;
} Soup;

static const AtlasSettings USUAL = {.size = 256, .padding = 4, .effort = 2};
static const AtlasInstance ONCE = {0, 1};

static Soup soup_create(Arena *arena, uint32_t max_triangles) {
    const Soup soup = {KILN_ZEROED(arena, float, 9 * (size_t)max_triangles),
                       KILN_ALLOC(arena, uint32_t, 3 * (size_t)max_triangles), 0};
    REQUIRE(soup.positions && soup.indices);
    for (uint32_t i = 0; i < 3 * max_triangles; i++) {
        soup.indices[i] = i;
    }
    return soup;
}

static ChartSource source_of(Soup soup) {
    return (ChartSource){.positions = soup.positions,
                         .vertex_count = 3 * soup.triangle_count,
                         .indices = soup.indices,
                         .triangle_count = soup.triangle_count};
}

static void add_triangle(Soup *soup, const float a[3], const float b[3], const float c[3]) {
    float *next = soup->positions + 9 * (size_t)soup->triangle_count++;
    memcpy(next, a, 3 * sizeof(float));
    memcpy(next + 3, b, 3 * sizeof(float));
    memcpy(next + 6, c, 3 * sizeof(float));
}

// A grid of cells, each `width` by `height`, with random heights up to `roughness`.
static ChartSource terrain(Arena *arena, Random *random, uint32_t columns, uint32_t rows, float width, float height,
                           double roughness) {
    Soup soup = soup_create(arena, 2 * columns * rows);
    const uint64_t seed = random_next(random);
    for (uint32_t cell = 0; cell < columns * rows; cell++) {
        float corners[4][3];
        for (uint32_t k = 0; k < 4; k++) {
            const uint32_t x = cell % columns + k % 2, y = cell / columns + k / 2;
            corners[k][0] = (float)x * width;
            corners[k][1] = (float)y * height;
            corners[k][2] = (float)(roughness * random_unit(&(Random){seed + x + ((uint64_t)y << 32)}));
        }
        add_triangle(&soup, corners[0], corners[1], corners[3]);
        add_triangle(&soup, corners[0], corners[3], corners[2]);
    }
    return source_of(soup);
}

// Triangles among a few points, flattened by `thinness`: duplicates, crossings, and edges with many faces.
static ChartSource tangle(Arena *arena, Random *random, uint32_t count, double thinness) {
    float points[12][3];
    for (size_t i = 0; i < 36; i++) {
        points[i / 3][i % 3] = (float)(random_unit(random) * (i % 3 ? thinness : 1));
    }
    Soup soup = soup_create(arena, count);
    for (uint32_t t = 0; t < count; t++) {
        const float *a = points[random_below(random, 12)], *b = points[random_below(random, 12)];
        add_triangle(&soup, a, b, points[random_below(random, 12)]);
    }
    return source_of(soup);
}

static Atlas build(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena) {
    Atlas atlas;
    REQUIRE(kiln_atlas_build(pool, input, settings, arena, &atlas));
    check_guarantees(input, settings, &atlas);
    return atlas;
}

static Atlas build_one(ChartSource source, const AtlasSettings *settings, Arena *arena) {
    return build(NULL, &(AtlasInput){&source, 1, &ONCE, 1}, settings, arena);
}

static void assert_same_uvs(const Atlas *a, const Atlas *b) {
    assert_int_equal(a->chart_count, b->chart_count);
    assert_memory_equal(a->uvs[0], b->uvs[0], 2 * sizeof(float) * a->charts[0].first_point[a->charts[0].count]);
}

TEST(random_scenes_keep_the_guarantees) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        Random random = {seed};
        Arena arena = {0};
        ChartSource sources[3];
        sources[0] = terrain(&arena, &random, 7, 5, 1, 1, (double)(seed % 5));
        sources[1] = tangle(&arena, &random, 30, 1);
        sources[2] = tangle(&arena, &random, 20, pow(0.1, (double)(seed % 8)));
        AtlasInstance instances[5];
        for (size_t p = 0; p < KILN_COUNT_OF(instances); p++) {
            instances[p].surface = random_below(&random, 3);
            instances[p].scale = pow(1000, random_unit(&random));
        }
        const AtlasSettings settings = {.size = 200 + random_below(&random, 100),
                                        .padding = (uint32_t)(seed % 6),
                                        .effort = (uint32_t)(1 + seed / 10),
                                        .block_align = seed % 4 == 0};
        build(NULL, &(AtlasInput){sources, 3, instances, 5}, &settings, &arena);
        kiln_arena_free(&arena);
    }
}

TEST(nothing_to_lay_out_is_no_error) {
    Arena arena = {0};
    Soup points = soup_create(&arena, 50);
    assert_int_equal(build(NULL, &(AtlasInput){0}, &USUAL, &arena).chart_count, 0);
    assert_int_equal(build_one(source_of(points), &USUAL, &arena).chart_count, 0);
    points.triangle_count = 50;
    assert_int_equal(build_one(source_of(points), &USUAL, &arena).chart_count, 0);
    assert_int_equal(
        build_one(tangle(&arena, &(Random){1}, 50, 0), &(AtlasSettings){.density = 10, .effort = 2}, &arena)
            .chart_count,
        0);
    kiln_arena_free(&arena);
}

TEST(slivers_and_strips_are_lit_and_keep_their_area) {
    for (int power = 1; power < 10; power++) {
        Arena arena = {0};
        const float thinness = (float)pow(0.1, power);
        build_one(tangle(&arena, &(Random){2}, 40, thinness), &USUAL, &arena);
        const Atlas strip = build_one(terrain(&arena, &(Random){3}, 300, 1, 1, thinness, 0), &USUAL, &arena);
        for (size_t t = 0; t < 600; t++) {
            const uint32_t *points = strip.charts[0].corner_points + 3 * t;
            REQUIRE(points[0] != KILN_NONE);
            const float *a = strip.uvs[0] + 2 * (size_t)points[0], *b = strip.uvs[0] + 2 * (size_t)points[1];
            const float *c = strip.uvs[0] + 2 * (size_t)points[2];
            assert_true((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]));
        }
        kiln_arena_free(&arena);
    }
}

TEST(threads_simd_and_units_change_nothing) {
    Arena arena = {0};
    Pool *pool = kiln_pool_create(4, SIZE_MAX);
    REQUIRE(pool);
    const ChartSource source = terrain(&arena, &(Random){4}, 50, 45, 1, 1, 1.5);
    AtlasSettings widest = USUAL;
    widest.simd = kiln_machine_simd();
    const Atlas alone = build_one(source, &USUAL, &arena);
    const Atlas threaded = build(pool, &(AtlasInput){&source, 1, &(AtlasInstance){0, 0x1p-14}, 1}, &widest, &arena);
    const Atlas larger = build_one(terrain(&arena, &(Random){4}, 50, 45, 0x1p14F, 0x1p14F, 0x1.8p14), &USUAL, &arena);
    assert_same_uvs(&alone, &threaded);
    assert_same_uvs(&alone, &larger);
    kiln_pool_destroy(pool);
    kiln_arena_free(&arena);
}

TEST(a_density_chooses_the_least_size) {
    Arena arena = {0};
    const ChartSource square = terrain(&arena, &(Random){5}, 1, 1, 2, 2, 0);
    AtlasSettings settings = {.density = 58, .padding = 4, .effort = 2};
    assert_int_equal(build_one(square, &settings, &arena).size, 128);
    settings.density = 63;
    assert_int_equal(build_one(square, &settings, &arena).size, 256);
    settings.density = 10000;
    Atlas atlas;
    REQUIRE(kiln_atlas_build(NULL, &(AtlasInput){&square, 1, &ONCE, 1}, &settings, &arena, &atlas));
    assert_int_equal(atlas.size_needed, 32768);
    kiln_arena_free(&arena);
}

TEST(the_picture_shows_the_coverage) {
    Arena arena = {0};
    const ChartSource source = terrain(&arena, &(Random){6}, 6, 6, 1, 1, 3);
    const AtlasInput input = {&source, 1, &ONCE, 1};
    const Atlas atlas = build(NULL, &input, &USUAL, &arena);
    const size_t side = 500;
    uint8_t *rgba = KILN_ZEROED(&arena, uint8_t, 4 * side * side);
    REQUIRE(rgba);
    kiln_atlas_draw(&input, &atlas, side, rgba);
    double opaque = 0;
    for (size_t i = 0; i < side * side; i++) {
        opaque += rgba[4 * i + 3] == 255;
    }
    assert_true(fabs(opaque / (double)(side * side) - atlas.coverage) < 0.01);
    kiln_arena_free(&arena);
}

TEST(an_atlas_that_may_grow_finds_room) {
    Arena arena = {0};
    const ChartSource source = tangle(&arena, &(Random){1}, 300, 1);
    AtlasSettings settings = {.size = 16, .padding = 4, .effort = 1};
    const AtlasInput input = {&source, 1, &ONCE, 1};
    Atlas atlas;
    REQUIRE(kiln_atlas_build(NULL, &input, &settings, &arena, &atlas));
    const uint32_t needed = atlas.size_needed;
    assert_true(needed > settings.size);
    settings.may_grow = true;
    REQUIRE(kiln_atlas_build(NULL, &input, &settings, &arena, &atlas));
    assert_in_range(atlas.size, 2 * needed, 4 * needed);
    settings.size = atlas.size;
    check_guarantees(&input, &settings, &atlas);
    kiln_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_keep_the_guarantees),
        cmocka_unit_test(nothing_to_lay_out_is_no_error),
        cmocka_unit_test(slivers_and_strips_are_lit_and_keep_their_area),
        cmocka_unit_test(threads_simd_and_units_change_nothing),
        cmocka_unit_test(a_density_chooses_the_least_size),
        cmocka_unit_test(an_atlas_that_may_grow_finds_room),
        cmocka_unit_test(the_picture_shows_the_coverage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
