#include "author/shapes/shape.h"
#include "measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const kiln_vec2 SQUARE[] = {{-0.1, -0.1}, {0.1, -0.1}, {0.1, 0.1}, {-0.1, 0.1}};

// Closed, outward, and with as much area in UVs as in space.
static Measures solid(kiln_shape *shape, double volume) {
    const Measures measures = measure(shape);
    assert_true(measures.is_closed && measures.min_cosine > 0.4);
    ASSERT_NEAR(measures.volume, volume);
    ASSERT_NEAR(fabs(measures.uv_area), measures.area);
    return measures;
}

static double regular_area(uint32_t sides) {
    return sides * sin(2 * M_PI / sides) / 2;
}

static void assert_v_is_height(kiln_shape *shape, float foot) {
    for (size_t v = 0; v < shape->vertex_count; v++) {
        if (shape->normals[v * 3 + 2] == 0) {
            assert_float_equal(shape->uvs[v * 2 + 1], shape->positions[v * 3 + 2] - foot, 1e-5F);
        }
    }
    assert_true(measure(shape).uv_area > 0);
}

static void assert_refused(kiln_shape *shape, const char *cause) {
    REQUIRE(kiln_shape_fault(shape));
    assert_non_null(strstr(kiln_shape_fault(shape), cause));
    assert_int_equal(kiln_shape_bytes(shape), sizeof *shape);
    kiln_shape_destroy(shape);
}

TEST(boxes_match_their_closed_forms) {
    const double bevels[] = {0, 0.1, 0.5};
    const size_t triangles[] = {12, 44, 28};
    for (size_t i = 0; i < 3; i++) {
        const double b = bevels[i];
        const Measures box = solid(kiln_shape_box((kiln_vec3){1, 2, 3}, b), 6 - 12 * b * b + 16 * b * b * b / 3);
        assert_true(box.min_cosine > 0.9999 && box.stretch < 1e-5);
        assert_int_equal(box.triangles, triangles[i]);
    }
}

TEST(round_shapes_match_their_closed_forms) {
    for (uint32_t sides = 3; sides < 40; sides += 3) {
        const double base = regular_area(sides);
        const Measures cylinder = solid(kiln_shape_cylinder(2, 2, 3, sides, true), 12 * base);
        ASSERT_NEAR(cylinder.min_cosine, cos(M_PI / sides));
        assert_true(cylinder.stretch < 1e-5);
        assert_int_equal(solid(kiln_shape_cylinder(2, 0, 3, sides, true), 4 * base).triangles, 2 * sides);
        assert_true(solid(kiln_shape_cylinder(1, 2, 3, sides, true), 7 * base).stretch < 0.25);
        solid(kiln_shape_sphere(1, sides + 1, 2), 2 * regular_area(sides + 1) / 3);
        const kiln_vec2 ring[] = {{1, 0}, {2, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 0}};
        solid(kiln_shape_lathe(ring, 6, sides), 3 * base);
        assert_false(measure(kiln_shape_cylinder(1, 1, 1, sides, false)).is_closed);
    }
}

TEST(a_spheres_normals_are_radial) {
    kiln_shape *sphere = kiln_shape_sphere(2, 17, 9);
    for (size_t i = 0; i < kiln_shape_vertex_count(sphere) * 3; i++) {
        assert_float_equal(sphere->normals[i], sphere->positions[i] / 2, 1e-6F);
    }
    solid(sphere, regular_area(17) * 8 * 2 / 3 * (1 + cos(M_PI / 9)));
}

TEST(courses_are_level_on_walls) {
    assert_v_is_height(kiln_shape_box((kiln_vec3){1, 2, 3}, 0), -1.5F);
    assert_v_is_height(kiln_shape_cylinder(1, 1, 2, 9, true), 0);
    assert_v_is_height(kiln_shape_extrude(SQUARE, &(size_t){4}, 1, 2), 0);
    assert_v_is_height(kiln_shape_sweep(SQUARE, 4, (kiln_vec3[]){{0, 0, 0}, {0, 0, 1}, {0, 0, 3}}, NULL, 3, false), 0);
}

static double ring_area(const kiln_vec2 *ring, size_t count) {
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        area += ring[i].x * ring[(i + 1) % count].y - ring[i].y * ring[(i + 1) % count].x;
    }
    return fabs(area) / 2;
}

// On a coarse grid, so that many points are in line. Either winding.
static size_t add_star(Random *random, kiln_vec2 *ring, kiln_vec2 centre, double inner, double outer) {
    const size_t count = 6 + random_below(random, (uint32_t)inner);
    const double step = (random_below(random, 2) ? 2 : -2) * M_PI / (double)count;
    for (size_t i = 0; i < count; i++) {
        const double radius = inner + (outer - inner) * random_unit(random);
        ring[i] = (kiln_vec2){centre.x + rint(radius * cos((double)i * step)),
                              centre.y + rint(radius * sin((double)i * step))};
    }
    return count;
}

TEST(random_polygons_with_holes_are_covered_once) {
    Random random = {8};
    for (int trial = 0; trial < 150; trial++) {
        kiln_vec2 points[160];
        size_t sizes[10] = {add_star(&random, points, (kiln_vec2){0, 0}, 40, 90)};
        size_t rings = 1;
        size_t total = sizes[0];
        double area = ring_area(points, total);
        for (int cell = 0; cell < 9; cell++) {
            const div_t place = div(cell, 3);
            if (random_below(&random, 2)) {
                sizes[rings] =
                    add_star(&random, points + total, (kiln_vec2){place.rem * 16 - 16, place.quot * 16 - 16}, 3, 7);
                area -= ring_area(points + total, sizes[rings]);
                total += sizes[rings++];
            }
        }
        const Measures prism = solid(kiln_shape_extrude(points, sizes, rings, 2), 2 * area);
        assert_int_equal(prism.triangles, 4 * total + 4 * rings - 8);
        assert_true(prism.stretch < 1e-4);
    }
}

TEST(any_outline_is_refused_or_makes_a_solid) {
    Random random = {3};
    int made = 0;
    for (int trial = 0; trial < 6000; trial++) {
        kiln_vec2 points[9];
        const size_t count = 3 + random_below(&random, 7);
        for (size_t i = 0; i < count; i++) {
            points[i] = (kiln_vec2){random_below(&random, 5), random_below(&random, 5)};
        }
        kiln_shape *shape = kiln_shape_extrude(points, &count, 1, 1);
        if (kiln_shape_fault(shape)) {
            assert_refused(shape, "cross");
        } else {
            solid(shape, ring_area(points, count));
            made++;
        }
    }
    assert_true(made > 1000);
}

TEST(sweeps_keep_their_section) {
    const kiln_vec3 frame[] = {{0, 0, 0}, {2, 0, 0}, {2, 0, 1}, {0, 0, 1}, {0, 0, 0}};
    assert_true(solid(kiln_shape_sweep(SQUARE, 4, frame, NULL, 5, true), 0.04 * 6).stretch < 1e-5);
    solid(kiln_shape_sweep(SQUARE, 4, frame, NULL, 4, false), 0.04 * 5);
    solid(kiln_shape_sweep(SQUARE, 4, frame, (double[]){3, 0}, 2, false), 0.36 * 2 / 3);
    kiln_vec3 knot[200];
    double length = 0;
    for (int i = 0; i < 200; i++) {
        const double t = i * M_PI / 100;
        knot[i] = (kiln_vec3){sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -sin(3 * t)};
        length += i ? hypot(hypot(knot[i].x - knot[i - 1].x, knot[i].y - knot[i - 1].y), knot[i].z - knot[i - 1].z) : 0;
    }
    // Any twist would pinch the legs.
    solid(kiln_shape_sweep(SQUARE, 4, knot, NULL, 200, false), 0.04 * length);
    const Measures loop = measure(kiln_shape_sweep(SQUARE, 4, knot, NULL, 200, true));
    assert_true(loop.is_closed && loop.min_cosine > 0.99);
}

TEST(transforms_keep_faces_outward_and_uvs_true) {
    Random random = {5};
    for (int trial = 0; trial < 30; trial++) {
        const kiln_vec3 factors = {0.2 + random_unit(&random), trial % 2 ? -2 : 2, 0.2 + 3 * random_unit(&random)};
        kiln_shape *shape = kiln_shape_box((kiln_vec3){1, 2, 3}, 0);
        kiln_shape_rotate(shape, factors, 720 * random_unit(&random) - 360);
        kiln_shape_scale(shape, factors);
        kiln_shape_mirror(shape, factors);
        kiln_shape_scale(shape, (kiln_vec3){2, 2, 2});
        kiln_shape_move(shape, factors);
        const Measures box = solid(shape, 48 * fabs(factors.x * factors.y * factors.z));
        assert_true(box.stretch < 1e-4 && box.min_cosine > 0.9999);
    }
    kiln_shape *pipe = kiln_shape_cylinder(1, 1, 1, 12, true);
    kiln_shape_scale(pipe, (kiln_vec3){0.5, 0.5, 4});
    assert_v_is_height(kiln_shape_copy(pipe), 0);
    assert_true(solid(pipe, 3).stretch < 1e-5);
}

TEST(a_card_keeps_its_uvs_among_other_shapes) {
    kiln_shape *shape = kiln_shape_card(2, 3);
    kiln_shape *box = kiln_shape_box((kiln_vec3){1, 1, 1}, 0);
    kiln_shape_merge(shape, box);
    kiln_shape_destroy(box);
    kiln_shape_crease(shape, 30);
    kiln_shape_scale(shape, (kiln_vec3){1, 2, 3});
    kiln_shape_rotate(shape, (kiln_vec3){0, 0, 5}, 90);
    assert_true(shape->normals[1] == 1);
    kiln_vec3 low;
    kiln_vec3 high;
    REQUIRE(kiln_shape_bounds(shape, &low, &high));
    assert_true(low.x == -2 && high.y == 0.5 && high.z == 9);
    ASSERT_NEAR(measure(shape).uv_area, 1 + 22);
}

TEST(merging_tinting_and_moving_uvs_compose) {
    kiln_shape *shape = kiln_shape_card(1, 1);
    kiln_shape_tint(shape, (kiln_color){0.5, 1, 0, 1});
    kiln_shape_merge(shape, shape);
    kiln_shape_tint(shape, (kiln_color){0.5, 1, 1, 0.5});
    kiln_shape_move_uvs(shape, 90, (kiln_vec2){2, 3}, (kiln_vec2){10, 20});
    assert_memory_equal(kiln_shape_colors(shape) + 28, ((float[]){0.25F, 1, 0, 0.5F}), 16);
    assert_memory_equal(kiln_shape_uvs(shape) + 12, ((float[]){8, 23}), 8);
    assert_int_equal(kiln_shape_indices(shape)[11], 7);
    ASSERT_NEAR(measure(shape).area, 2);
}

TEST(creases_follow_the_angle) {
    const double angles[] = {0, 90, 91};
    for (size_t i = 0; i < 3; i++) {
        kiln_shape *box = kiln_shape_box((kiln_vec3){1, 2, 3}, 0);
        kiln_shape_crease(box, angles[i]);
        assert_in_range(kiln_shape_vertex_count(box), i < 2 ? 24 : 8, 24);
        ASSERT_NEAR(solid(box, 6).min_cosine, i < 2 ? 1 : sqrt(1.0 / 3));
    }
    kiln_shape *spike = kiln_shape_cylinder(1, 0, 10, 24, true);
    kiln_shape_crease(spike, 30);
    assert_true(measure(spike).min_cosine > 0.99);
}

TEST(a_raw_mesh_gets_what_it_lacks) {
    const kiln_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}};
    const uint32_t indices[] = {0, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2, 1, 1, 2};
    const Measures made = solid(kiln_shape_mesh(points, NULL, NULL, 4, indices, 15), 1);
    assert_true(made.triangles == 4 && made.stretch < 1e-5 && made.min_cosine > 0.9999);
    const Measures given =
        measure(kiln_shape_mesh(points, (kiln_vec3[]){{0, 3, 4}, {0, 0, 2}, {0, 0, 2}}, SQUARE, 3, NULL, 0));
    ASSERT_NEAR(given.min_cosine, 0.8);
    ASSERT_NEAR(given.uv_area, 0.02);
    assert_refused(kiln_shape_mesh(points, NULL, NULL, 3, indices, 6), "beyond");
    assert_refused(kiln_shape_mesh(points, points, NULL, 3, NULL, 0), "normal");
    assert_refused(kiln_shape_mesh(points, NULL, NULL, 4, NULL, 0), "3 corners");
}

TEST(senseless_values_are_faults) {
    assert_refused(kiln_shape_box((kiln_vec3){1, NAN, 1}, 0), "sides");
    assert_refused(kiln_shape_box((kiln_vec3){1, 1, 1}, 0.6), "bevel");
    assert_refused(kiln_shape_sphere(1, UINT32_MAX, UINT32_MAX), "more than");
    assert_refused(kiln_shape_cylinder(1, 1, 1, UINT32_MAX, true), "more than");
    assert_refused(kiln_shape_cylinder(0, 0, 1, 8, true), "radii");
    assert_refused(kiln_shape_cylinder(1, 1, 1, 0, true), "3 sides");
    assert_refused(kiln_shape_lathe(SQUARE, 4, 8), "negative radius");
    assert_refused(kiln_shape_lathe((kiln_vec2[]){{0, 0}, {0, 1}}, 2, 8), "any area");
    assert_refused(kiln_shape_card(1, INFINITY), "height");
    assert_refused(kiln_shape_extrude(SQUARE, &(size_t){SIZE_MAX}, 1, 1), "at most");
    const kiln_vec2 apart[] = {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {3, 0}, {2, 1}};
    assert_refused(kiln_shape_extrude(apart, (size_t[]){3, 3}, 2, 1), "outside");
    assert_refused(kiln_shape_sweep(SQUARE, 4, NULL, NULL, 2, false), "2 different");
    assert_refused(kiln_shape_sweep(SQUARE, 4, (kiln_vec3[]){{0, 0, 0}, {1, 0, 0}}, NULL, 2, true), "doubles back");
}

TEST(a_fault_lasts_and_spreads) {
    kiln_shape *shapes[] = {kiln_shape_card(1, 1), NULL};
    for (size_t i = 0; i < 2; i++) {
        kiln_shape_scale(shapes[i], (kiln_vec3){1, 0, 1});
        kiln_shape_transform(shapes[i], NULL);
        kiln_shape_rotate(shapes[i], (kiln_vec3){0, 0, 0}, NAN);
        kiln_shape_crease(shapes[i], 30);
        kiln_shape_tint(shapes[i], (kiln_color){1, 1, 1, 1});
        kiln_shape_move_uvs(shapes[i], 0, SQUARE[0], SQUARE[0]);
        assert_false(kiln_shape_bounds(shapes[i], NULL, NULL));
        kiln_shape *whole = kiln_shape_card(1, 1);
        kiln_shape_merge(whole, shapes[i]);
        assert_refused(whole, i ? "memory" : "flatten");
        kiln_shape_destroy(shapes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_match_their_closed_forms),
        cmocka_unit_test(round_shapes_match_their_closed_forms),
        cmocka_unit_test(a_spheres_normals_are_radial),
        cmocka_unit_test(courses_are_level_on_walls),
        cmocka_unit_test(random_polygons_with_holes_are_covered_once),
        cmocka_unit_test(any_outline_is_refused_or_makes_a_solid),
        cmocka_unit_test(sweeps_keep_their_section),
        cmocka_unit_test(transforms_keep_faces_outward_and_uvs_true),
        cmocka_unit_test(a_card_keeps_its_uvs_among_other_shapes),
        cmocka_unit_test(merging_tinting_and_moving_uvs_compose),
        cmocka_unit_test(creases_follow_the_angle),
        cmocka_unit_test(a_raw_mesh_gets_what_it_lacks),
        cmocka_unit_test(senseless_values_are_faults),
        cmocka_unit_test(a_fault_lasts_and_spreads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
