#include "atlas/pack/board.h"
#include "atlas/pack/pack.h"
#include "guarantees.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHARTS = 400,
    MAX_POINTS = 24 * MAX_CHARTS,
};

// Flat charts made by hand, as those of one surface.
typedef struct Sheet {
    Charts charts;
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t first_triangle[MAX_CHARTS + 1];
    uint32_t first_point[MAX_CHARTS + 1];
    uint32_t triangles[MAX_POINTS];
    uint32_t corner_points[3 * MAX_POINTS];
    float points[2 * MAX_POINTS];
    Arena arena;
} Sheet;

static Sheet *sheet_create(void) {
    Arena arena = {0};
    Sheet *sheet = KILN_ZEROED(&arena, Sheet, 1);
    REQUIRE(sheet);
    sheet->arena = arena;
    sheet->charts = (Charts){
        0, sheet->first_triangle, sheet->triangles, sheet->first_point, sheet->points, sheet->corner_points, NULL};
    return sheet;
}

static void sheet_free(Sheet *sheet) {
    Arena arena = sheet->arena;
    kiln_arena_free(&arena);
}

static void add_point(Sheet *sheet, double x, double y, double angle) {
    float *point = sheet->points + 2 * (size_t)sheet->point_count++;
    point[0] = (float)(x * cos(angle) - y * sin(angle));
    point[1] = (float)(x * sin(angle) + y * cos(angle));
}

// The corners count from the chart's first point.
static void add_triangle(Sheet *sheet, uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t first = sheet->first_point[sheet->charts.count], corners[3] = {first + a, first + b, first + c};
    memcpy(sheet->corner_points + 3 * (size_t)sheet->triangle_count, corners, sizeof corners);
    sheet->triangles[sheet->triangle_count] = sheet->triangle_count;
    sheet->triangle_count++;
}

static void end_chart(Sheet *sheet) {
    sheet->charts.count++;
    sheet->first_point[sheet->charts.count] = sheet->point_count;
    sheet->first_triangle[sheet->charts.count] = sheet->triangle_count;
}

static void add_rectangle(Sheet *sheet, double width, double height, double angle) {
    for (uint32_t i = 0; i < 4; i++) {
        add_point(sheet, i == 1 || i == 2 ? width : 0, i >= 2 ? height : 0, angle);
    }
    add_triangle(sheet, 0, 1, 2);
    add_triangle(sheet, 0, 2, 3);
    end_chart(sheet);
}

// The first `sides` of a ring of `all_sides`, whose hole is `inner` times as wide.
static void add_arc(Sheet *sheet, double radius, double inner, uint32_t sides, uint32_t all_sides) {
    const uint32_t spokes = KILN_MIN(sides + 1, all_sides);
    for (uint32_t i = 0; i < spokes; i++) {
        add_point(sheet, radius * inner, 0, 2 * M_PI * i / all_sides);
        add_point(sheet, radius, 0, 2 * M_PI * i / all_sides);
    }
    for (uint32_t i = 0; i < sides; i++) {
        const uint32_t next = 2 * ((i + 1) % spokes);
        add_triangle(sheet, 2 * i, 2 * i + 1, next + 1);
        add_triangle(sheet, 2 * i, next + 1, next);
    }
    end_chart(sheet);
}

static void add_random_chart(Sheet *sheet, Random *random) {
    const double size = pow(1e-3, pow(random_unit(random), 2)), angle = 7 * random_unit(random);
    const double thinness = pow(1e-6, pow(random_unit(random), 3));
    const uint32_t kind = random_below(random, 3), sides = 3 + random_below(random, 8);
    if (kind == 0) {
        add_rectangle(sheet, size, size * thinness, angle);
    } else if (kind == 1) {
        add_arc(sheet, size, 1 - 0.9 * thinness, 1 + random_below(random, sides), sides);
    } else {
        add_point(sheet, 0, 0, angle);
        add_point(sheet, size, 0, angle);
        add_point(sheet, size * (2 * random_unit(random) - 0.5), size * thinness, angle);
        add_triangle(sheet, 0, 1, 2);
        end_chart(sheet);
    }
}

static Atlas pack(Sheet *sheet, const AtlasSettings *settings, uint32_t copies) {
    static const AtlasInstance instances[] = {{0, 1}, {0, 0.3}, {0, 1}};
    const AtlasInput input = {.surface_count = 1, .instances = instances, .instance_count = copies};
    Atlas atlas = {.size = settings->size, .charts = &sheet->charts};
    REQUIRE(kiln_pack(NULL, &input, settings, &sheet->arena, &atlas));
    if (!atlas.size_needed) {
        check_guarantees(&input, settings, &atlas);
    }
    return atlas;
}

TEST(random_charts_keep_the_guarantees) {
    for (uint64_t seed = 0; seed < 150; seed++) {
        Random random = {seed};
        Sheet *sheet = sheet_create();
        for (uint32_t left = 1 + random_below(&random, 40); left > 0; left--) {
            add_random_chart(sheet, &random);
        }
        AtlasSettings settings = {.size = 1 + random_below(&random, seed % 10 ? 300 : 4000)};
        settings.simd = seed % 2 ? kiln_machine_simd() : SIMD_BASELINE;
        settings.padding = random_below(&random, 8);
        settings.effort = 1 + random_below(&random, 3);
        settings.block_align = random_below(&random, 3) == 0;
        const uint32_t copies = 1 + random_below(&random, 3), needed = pack(sheet, &settings, copies).size_needed;
        if (needed) {
            assert_true(needed > settings.size);
            settings.size = needed;
            assert_int_equal(pack(sheet, &settings, copies).size_needed, 0);
        }
        sheet_free(sheet);
    }
}

TEST(the_size_needed_is_that_of_a_grid_of_specks) {
    Sheet *sheet = sheet_create();
    for (uint32_t i = 0; i < 100; i++) {
        add_rectangle(sheet, 1 + i % 7, 1, i);
    }
    for (uint32_t padding = 0; padding < 6; padding++) {
        AtlasSettings settings = {.size = 4, .padding = padding, .effort = 2};
        settings.size = pack(sheet, &settings, 1).size_needed;
        assert_in_range(settings.size, 10 * (padding + 1), 10 * (padding + 1) + 1);
        assert_int_equal(pack(sheet, &settings, 1).size_needed, 0);
    }
    sheet_free(sheet);
}

TEST(equal_squares_come_near_the_best_layout) {
    for (uint32_t across = 1; across <= 16; across *= 2) {
        Sheet *sheet = sheet_create();
        for (uint32_t i = 0; i < across * across; i++) {
            add_rectangle(sheet, 1, 1, i);
        }
        const Atlas atlas = pack(sheet, &(AtlasSettings){.size = 512, .padding = 4, .effort = 2}, 1);
        assert_true(atlas.texels_per_metre > 0.98 * (512.0 / across - 4));
        sheet_free(sheet);
    }
}

TEST(small_charts_fill_the_hole_of_a_ring) {
    Sheet *sheet = sheet_create();
    add_arc(sheet, sqrt(0.5), 0.9, 4, 4);
    for (uint32_t i = 0; i < 9; i++) {
        add_rectangle(sheet, 0.25, 0.25, 0);
    }
    assert_true(pack(sheet, &(AtlasSettings){.size = 256, .padding = 2, .effort = 2}, 1).texels_per_metre > 250);
    sheet_free(sheet);
}

// A row of more than 64 words, which only a great many charts would give through kiln_pack.
TEST(a_wide_board_finds_the_only_gap) {
    Arena arena = {0};
    Board board = kiln_board_create(&arena, 9000, 1, SIMD_BASELINE);
    REQUIRE(!arena.failed);
    for (uint32_t gap = 1; gap < 8600; gap += 61) {
        board.simd = gap % 2 ? kiln_machine_simd() : SIMD_BASELINE;
        Run walls[] = {{0, 0, gap}, {0, gap + 300, 8700 - gap}}, run = {0, 0, 300};
        const ChartRaster raster = {.cells = {300, 1}, .area = 300, .lines = {{&run, 1, 1}}};
        ChartStencil stencil = {0};
        PackSpot spot = {0};
        kiln_board_clear(&board);
        kiln_board_take(&board, &(ChartRaster){.cells = {9000, 1}, .lines = {{walls, 2, 2}}}, spot);
        REQUIRE(kiln_chart_stencil_cut(&stencil, &board, &raster, 0, 1));
        assert_true(kiln_board_find(&board, &stencil, 0, 1, &spot));
        assert_int_equal(spot.x, gap);
        kiln_board_take(&board, &raster, spot);
        assert_false(kiln_board_find(&board, &stencil, 0, 1, &spot));
        free(stencil.probes.items);
    }
    kiln_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_charts_keep_the_guarantees),
        cmocka_unit_test(the_size_needed_is_that_of_a_grid_of_specks),
        cmocka_unit_test(equal_squares_come_near_the_best_layout),
        cmocka_unit_test(small_charts_fill_the_hole_of_a_ring),
        cmocka_unit_test(a_wide_board_finds_the_only_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
