#include "base/vector.h"
#include "chart_checks.h"
#include "support/test.h"

enum {
    MAX_TRIANGLES = 20000
};

// No two triangles share a vertex, so all joining is by position.
typedef struct Soup {
    Arena arena;
    float *positions;
    ChartSource source;
} Soup;

typedef Vec3 Form(double u, double v);

static const ChartSettings FINE = {.texel = 0.005, .gutter = 0.02};

static Soup soup_create(void) {
    Soup soup = {0};
    soup.positions = KILN_ALLOC(&soup.arena, float, (size_t)MAX_TRIANGLES * 9);
    uint32_t *indices = KILN_ALLOC(&soup.arena, uint32_t, (size_t)MAX_TRIANGLES * 3);
    REQUIRE(soup.positions && indices);
    for (uint32_t i = 0; i < MAX_TRIANGLES * 3; i++) {
        indices[i] = i;
    }
    soup.source = (ChartSource){.positions = soup.positions, .indices = indices};
    return soup;
}

static void add_triangle(Soup *soup, Vec3 a, Vec3 b, Vec3 c) {
    REQUIRE(soup->source.triangle_count < MAX_TRIANGLES);
    float *next = soup->positions + (size_t)soup->source.triangle_count++ * 9;
    kiln_vec3_store(next, a);
    kiln_vec3_store(next + 3, b);
    kiln_vec3_store(next + 6, c);
    soup->source.vertex_count += 3;
}

static void add_quad(Soup *soup, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    add_triangle(soup, a, b, c);
    add_triangle(soup, a, c, d);
}

static Vec3 random_offset(Random *random) {
    const double x = random_unit(random);
    const double y = random_unit(random);
    return (Vec3){x - 0.5, y - 0.5, random_unit(random) - 0.5};
}

// The noise depends only on the place, so what was joined stays joined.
static Vec3 roughen(Vec3 point, double noise) {
    const double key = round(point.x * 1e6) * 3 + round(point.y * 1e6) * 1009 + round(point.z * 1e6) * 100003;
    return kiln_add(point, kiln_scale(random_offset(&(Random){(uint64_t)(int64_t)key}), noise));
}

static Soup grid_of(Form *form, uint32_t columns, uint32_t rows, double noise) {
    Soup soup = soup_create();
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            const double u[2] = {(double)column / columns, (column + 1.0) / columns};
            const double v[2] = {(double)row / rows, (row + 1.0) / rows};
            add_quad(&soup, roughen(form(u[0], v[0]), noise), roughen(form(u[1], v[0]), noise),
                     roughen(form(u[1], v[1]), noise), roughen(form(u[0], v[1]), noise));
        }
    }
    return soup;
}

static Vec3 around(double turns, double radius, double height) {
    const double angle = 2 * M_PI * (turns - floor(turns));
    return (Vec3){radius * cos(angle), radius * sin(angle), height};
}

static Vec3 sheet(double u, double v) {
    return (Vec3){u * 0.6, v, u * 0.8};
}

static Vec3 ribbon(double u, double v) {
    return (Vec3){u * 40, v * 0.2, 0};
}

static Vec3 hair(double u, double v) {
    return around(u, 1e-5, v * 3);
}

static Vec3 tube(double u, double v) {
    return around(u, 0.3, v);
}

static Vec3 narrow_pipe(double u, double v) {
    return around(u, 0.02, v * 3);
}

static Vec3 sphere(double u, double v) {
    return around(u, 2 * sqrt(v * (1 - v)), 2 * v - 1);
}

static Vec3 torus(double u, double v) {
    const Vec3 section = around(v, 0.3, 0);
    return around(u, 1 + section.x, section.y);
}

static Vec3 saddle(double u, double v) {
    return (Vec3){u, v, 3 * (u - 0.5) * (v - 0.5)};
}

static Vec3 ramp(double u, double v) {
    return around(u * 4, 0.2 + v, u * 0.1);
}

// Its turns overlap in one plane.
static Vec3 flat_coil(double u, double v) {
    return around(u * 3, 0.2 + v + u * 0.01, 0);
}

static Vec3 moebius(double u, double v) {
    const double across = u < 1 ? v - 0.5 : 0.5 - v;
    const Vec3 section = around(u < 1 ? u / 2 : 0, across, 0);
    return around(u, 1 + section.x, section.y);
}

static Charts build(Pool *pool, Soup *soup, const ChartSettings *settings) {
    Charts charts;
    REQUIRE(kiln_charts_build(pool, &soup->source, settings, &soup->arena, &charts));
    return charts;
}

typedef struct Outcome {
    uint32_t count;
    ChartQuality quality;
} Outcome;

// Frees the soup.
static Outcome chart_and_check(Soup soup, const ChartSettings *settings) {
    const Charts charts = build(NULL, &soup, settings);
    const Outcome outcome = {charts.count, check_charts(&soup.source, &charts)};
    kiln_arena_free(&soup.arena);
    return outcome;
}

TEST(a_flat_sheet_is_one_undistorted_chart) {
    const Outcome outcome = chart_and_check(grid_of(sheet, 20, 20, 0), &FINE);
    assert_int_equal(outcome.count, 1);
    assert_float_equal(outcome.quality.stretch, 1, 1e-5);
    assert_float_equal(outcome.quality.seam_length, 4, 1e-4);
}

TEST(a_tube_unrolls_with_one_cut) {
    const Outcome outcome = chart_and_check(grid_of(tube, 48, 1, 0), &FINE);
    assert_int_equal(outcome.count, 1);
    assert_float_equal(outcome.quality.stretch, 1, 2e-3);
    assert_float_equal(outcome.quality.seam_length, (2 + 2 * 2 * M_PI * 0.3), 0.05);
}

TEST(a_narrow_pipe_is_not_glued_shut) {
    const Outcome outcome = chart_and_check(grid_of(narrow_pipe, 6, 30, 0), &FINE);
    assert_int_equal(outcome.count, 1);
    assert_float_equal(outcome.quality.stretch, 1, 2e-3);
}

TEST(a_sphere_takes_few_charts_and_little_stretch) {
    const Outcome outcome = chart_and_check(grid_of(sphere, 48, 32, 0), &FINE);
    assert_in_range(outcome.count, 2, 20);
    assert_true(outcome.quality.stretch < 1.02);
}

TEST(wider_gutters_give_fewer_charts) {
    const Outcome fine = chart_and_check(grid_of(torus, 40, 20, 0.02), &(ChartSettings){.texel = 1e-4, .gutter = 4e-4});
    const Outcome coarse =
        chart_and_check(grid_of(torus, 40, 20, 0.02), &(ChartSettings){.texel = 0.05, .gutter = 0.2});
    assert_true(coarse.count * 2 < fine.count);
}

TEST(long_charts_are_cut) {
    const ChartSettings settings = {.texel = 0.005, .gutter = 0.02, .longest_side = 3};
    const Outcome outcome = chart_and_check(grid_of(ribbon, 200, 2, 0), &settings);
    assert_true(outcome.quality.longest_span < 3.1);
    assert_in_range(outcome.count, 14, 28);
}

TEST(a_crack_at_a_t_junction_does_not_cut_a_wall) {
    Soup soup = soup_create();
    const Vec3 left = {-1, 0, 0}, right = {1, 0, 0}, top = {0, 1, 0}, middle = {0, 0, 0};
    const Vec3 bottom = {0, -1, 0}, far_left = {-2, 0, 0}, far_right = {2, 0, 0};
    add_triangle(&soup, left, right, top);
    add_quad(&soup, middle, left, bottom, right);
    add_quad(&soup, left, top, far_left, bottom);
    add_quad(&soup, right, bottom, far_right, top);
    assert_int_equal(chart_and_check(soup, &FINE).count, 1);
}

TEST(back_to_back_faces_stay_apart) {
    Soup soup = grid_of(sheet, 8, 8, 0);
    for (size_t triangle = 0; triangle < 128; triangle++) {
        const float *corners = soup.positions + triangle * 9;
        add_triangle(&soup, kiln_vec3_load(corners), kiln_vec3_load(corners + 6), kiln_vec3_load(corners + 3));
    }
    assert_int_equal(chart_and_check(soup, &FINE).count, 2);
}

TEST(ramps_and_coils_do_not_overlap) {
    assert_in_range(chart_and_check(grid_of(ramp, 128, 4, 0), &FINE).count, 4, 40);
    assert_in_range(chart_and_check(grid_of(flat_coil, 96, 3, 0), &FINE).count, 3, 40);
}

TEST(only_triangles_without_area_are_left_out) {
    assert_int_equal(chart_and_check(soup_create(), &FINE).count, 0);
    Soup soup = soup_create();
    add_triangle(&soup, (Vec3){1, 1, 1}, (Vec3){1, 1, 1}, (Vec3){2, 0, 0});
    add_triangle(&soup, (Vec3){0, 0, 0}, (Vec3){1, 1, 1}, (Vec3){2, 2, 2});
    add_triangle(&soup, (Vec3){0, 0, 0}, (Vec3){1e-20, 0, 0}, (Vec3){0, 1e-20, 0});
    add_triangle(&soup, (Vec3){5, 0, 0}, (Vec3){7, 0, 0}, (Vec3){6, 1e-30, 0});
    assert_int_equal(chart_and_check(soup, &FINE).count, 2);
}

// Adds fins, copies, reversed copies and degenerate triangles, and splits edges with slivers.
static void spoil(Soup *soup, Random *random, double fraction) {
    for (size_t triangle = soup->source.triangle_count; triangle-- > 0;) {
        float *corners = soup->positions + triangle * 9;
        const Vec3 a = kiln_vec3_load(corners), b = kiln_vec3_load(corners + 3), c = kiln_vec3_load(corners + 6);
        const Vec3 between = kiln_add(a, kiln_scale(kiln_sub(b, a), random_unit(random)));
        const uint32_t fault = random_unit(random) < fraction ? random_below(random, 7) : KILN_NONE;
        const Vec3 extras[5][3] = {{b, a, kiln_add(a, kiln_scale(random_offset(random), 0.2))},
                                   {a, b, c},
                                   {a, c, b},
                                   {a, a, b},
                                   {a, b, between}};
        if (fault < 5) {
            add_triangle(soup, extras[fault][0], extras[fault][1], extras[fault][2]);
        }
        if (fault == 4 || fault == 5) {
            kiln_vec3_store(corners + 3, between);
            add_triangle(soup, between, b, c);
        } else if (fault == 6) {
            kiln_vec3_store(corners, b);
            kiln_vec3_store(corners + 3, a);
        }
    }
}

TEST(random_and_bad_meshes_keep_the_guarantees) {
    Form *const forms[] = {sheet, hair, tube, narrow_pipe, sphere, torus, saddle, ramp, flat_coil, moebius};
    const double noises[] = {0, 0, 1e-6, 0.01, 0.1, 1};
    const double spoiled_fractions[] = {0, 0.03, 0.3, 1};
    const double texels[] = {0, 0.001, 0.01, 0.1, 10};
    for (uint64_t seed = 0; seed < 400; seed++) {
        Random random = {seed};
        const uint32_t columns = 3 + random_below(&random, 30);
        const uint32_t rows = 2 + random_below(&random, 13);
        const double noise = noises[random_below(&random, KILN_COUNT_OF(noises))];
        Soup soup = grid_of(forms[seed % KILN_COUNT_OF(forms)], columns, rows, noise);
        spoil(&soup, &random, spoiled_fractions[random_below(&random, KILN_COUNT_OF(spoiled_fractions))]);
        const double texel = texels[random_below(&random, KILN_COUNT_OF(texels))];
        const ChartSettings settings = {.texel = texel, .gutter = 4 * texel, .longest_side = random_below(&random, 3)};
        assert_true(chart_and_check(soup, &settings).quality.stretch < (texel <= 0.001 ? 1.05 : 1.17));
    }
}

TEST(threads_and_units_change_nothing) {
    Soup soup = grid_of(torus, 100, 50, 0.01);
    spoil(&soup, &(Random){1}, 0.02);
    const Charts expected = build(NULL, &soup, &(ChartSettings){.texel = 0.005, .gutter = 0.02, .longest_side = 2});
    Pool *pool = kiln_pool_create(3, SIZE_MAX);
    REQUIRE(pool);
    const float steps[] = {1, 0x1p-14F, 0x1p28F};
    float scale = 1;
    for (size_t step = 0; step < KILN_COUNT_OF(steps); step++) {
        scale *= steps[step];
        for (size_t i = 0; i < (size_t)soup.source.vertex_count * 3; i++) {
            soup.positions[i] *= steps[step];
        }
        const ChartSettings settings = {.texel = 0.005 * scale, .gutter = 0.02 * scale, .longest_side = 2.0 * scale};
        const Charts charts = build(pool, &soup, &settings);
        assert_int_equal(charts.count, expected.count);
        assert_memory_equal(charts.corner_points, expected.corner_points, soup.source.vertex_count * sizeof(uint32_t));
        for (size_t i = 0; i < (size_t)charts.first_point[charts.count] * 2; i++) {
            assert_true(charts.points[i] == expected.points[i] * scale);
        }
    }
    kiln_pool_destroy(pool);
    kiln_arena_free(&soup.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_sheet_is_one_undistorted_chart),
        cmocka_unit_test(a_tube_unrolls_with_one_cut),
        cmocka_unit_test(a_narrow_pipe_is_not_glued_shut),
        cmocka_unit_test(a_sphere_takes_few_charts_and_little_stretch),
        cmocka_unit_test(wider_gutters_give_fewer_charts),
        cmocka_unit_test(long_charts_are_cut),
        cmocka_unit_test(a_crack_at_a_t_junction_does_not_cut_a_wall),
        cmocka_unit_test(back_to_back_faces_stay_apart),
        cmocka_unit_test(ramps_and_coils_do_not_overlap),
        cmocka_unit_test(only_triangles_without_area_are_left_out),
        cmocka_unit_test(random_and_bad_meshes_keep_the_guarantees),
        cmocka_unit_test(threads_and_units_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
