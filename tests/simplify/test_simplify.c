#include "support/test.h"

#include "mesh/closest.h"
#include "simplify/distance.h"
#include "simplify/simplify.h"

#include <string.h>

typedef struct Sample {
    SimplifyMesh mesh;
    float *positions;
    Triangles triangles;
} Sample;

static Sample start_sample(uint32_t vertices, uint32_t triangles, Arena *arena) {
    float *positions = KILN_ZEROED(arena, float, (size_t)vertices * 3);
    uint32_t *own = KILN_ALLOC(arena, uint32_t, vertices);
    const Sample sample = {{vertices, positions, own, .island_of = own},
                           positions,
                           {KILN_ALLOC(arena, uint32_t, (size_t)triangles * 3), 0}};
    REQUIRE(!arena->failed);
    for (uint32_t v = 0; v < vertices; v++) {
        own[v] = v;
    }
    return sample;
}

static void add_triangle(Sample *sample, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(sample->triangles.indices + (size_t)sample->triangles.count++ * 3, (uint32_t[]){a, b, c},
           3 * sizeof(uint32_t));
}

// A unit sheet with waves, spikes, holes, and fins that make it non-manifold.
static Sample rough_sheet(uint32_t side, Random *random, Arena *arena) {
    Sample sample = start_sample(side * side, side * side * 3, arena);
    const double height = 0.2 * random_unit(random);
    for (uint32_t v = 0; v < side * side; v++) {
        const uint32_t row = v / side;
        const double x = (v % side + 0.4 * random_unit(random)) / side;
        const double y = (row + 0.4 * random_unit(random)) / side;
        const double spike = random_below(random, 60) ? 0 : 0.3 * random_unit(random);
        kiln_vec3_store(sample.positions + (size_t)v * 3, (Vec3){x, y, height * sin(7 * x) * cos(5 * y) + spike});
        if (v % side + 1 < side && row + 1 < side && random_below(random, 20)) {
            add_triangle(&sample, v, v + 1, v + side + 1);
            add_triangle(&sample, v, v + side + 1, v + side);
            if (random_below(random, 40) == 0 && v % side) {
                add_triangle(&sample, v, v + 1, v + side - 1);
            }
        }
    }
    return sample;
}

typedef struct Surface {
    const float *positions;
    Triangles triangles;
} Surface;

static void corners_of(Surface surface, size_t triangle, Vec3 corners[3]) {
    for (size_t c = 0; c < 3; c++) {
        corners[c] = kiln_vec3_load(surface.positions + (size_t)surface.triangles.indices[triangle * 3 + c] * 3);
    }
}

// By trying every triangle, unless one is within `enough`.
static double distance_to(Surface surface, Vec3 point, double enough) {
    double least = INFINITY;
    for (size_t t = 0; t < surface.triangles.count && least > enough; t++) {
        Vec3 corners[3];
        corners_of(surface, t, corners);
        least = fmin(kiln_length(kiln_sub(kiln_blend(corners, kiln_closest_weights(corners, point)), point)), least);
    }
    return least;
}

// Over a lattice of points on each triangle.
static double furthest(Surface from, Surface to, int steps) {
    double greatest = 0;
    for (size_t t = 0; t < from.triangles.count; t++) {
        Vec3 corners[3];
        corners_of(from, t, corners);
        for (int i = 0; i <= steps; i++) {
            for (int j = 0; i + j <= steps; j++) {
                const Vec3 weights = kiln_scale((Vec3){i, j, steps - i - j}, 1.0 / steps);
                greatest = fmax(distance_to(to, kiln_blend(corners, weights), greatest), greatest);
            }
        }
    }
    return greatest;
}

static Surface surface_of(const Sample *sample, const Simplified *result) {
    return (Surface){result->positions ? result->positions : sample->positions,
                     {result->anchors, result->triangles.count}};
}

TEST(no_point_passes_the_limit_and_the_error_is_the_greatest_distance) {
    Random random = {17};
    for (int trial = 0; trial < 12; trial++) {
        Arena arena = {0};
        const Sample sample = rough_sheet(10 + random_below(&random, 6), &random, &arena);
        const Surface full = {sample.positions, sample.triangles};
        Simplifier *simplifier = kiln_simplifier_create(NULL, &sample.mesh, sample.triangles);
        REQUIRE(simplifier);
        const double limit = 0.004 * pow(40, random_unit(&random));
        for (size_t divisor = 2; divisor <= 10; divisor *= 5) {
            const SimplifyGoal goal = {sample.triangles.count / divisor, limit,
                                       trial % 2 ? VERTICES_FITTED : VERTICES_SHARED};
            const Simplified result = kiln_simplifier_reduce(simplifier, goal, &arena);
            REQUIRE(!arena.failed);
            const Surface reduced = surface_of(&sample, &result);
            const double measured = fmax(furthest(full, reduced, 4), furthest(reduced, full, 8));
            assert_true(measured <= limit && result.error <= limit);
            assert_true(measured <= result.error * 1.05 && measured >= result.error * 0.6);
            assert_true(result.triangles.count < sample.triangles.count);
            assert_int_equal(result.stop == SIMPLIFY_REACHED, result.triangles.count <= (double)goal.triangles * 1.005);
        }
        kiln_simplifier_destroy(simplifier);
        kiln_arena_free(&arena);
    }
}

TEST(a_plane_goes_down_to_its_corners) {
    enum {
        SIDE = 40
    };
    Arena arena = {0};
    Sample sample = start_sample(SIDE * SIDE, SIDE * SIDE * 2, &arena);
    for (uint32_t v = 0; v < SIDE * SIDE; v++) {
        const uint32_t row = v / SIDE;
        kiln_vec3_store(sample.positions + (size_t)v * 3, (Vec3){v % SIDE, row, 0});
        if (v % SIDE + 1 < SIDE && row + 1 < SIDE) {
            add_triangle(&sample, v, v + 1, v + SIDE + 1);
            add_triangle(&sample, v, v + SIDE + 1, v + SIDE);
        }
    }
    Simplifier *simplifier = kiln_simplifier_create(NULL, &sample.mesh, sample.triangles);
    REQUIRE(simplifier);
    const Simplified result = kiln_simplifier_reduce(simplifier, (SimplifyGoal){1, 0.01, VERTICES_SHARED}, &arena);
    REQUIRE(!arena.failed);
    assert_int_equal(result.triangles.count, 2);
    assert_int_equal(result.stop, SIMPLIFY_ERROR);
    assert_true(result.error < 1e-3);
    assert_float_equal(kiln_triangles_area(sample.positions, result.triangles), (SIDE - 1) * (SIDE - 1), 1e-6);
    kiln_simplifier_destroy(simplifier);
    kiln_arena_free(&arena);
}

TEST(threads_change_nothing_and_locked_points_stay) {
    Arena arena = {0};
    Sample sample = rough_sheet(100, &(Random){5}, &arena);
    bool *is_locked = KILN_ZEROED(&arena, bool, sample.mesh.vertex_count);
    REQUIRE(is_locked);
    for (size_t i = 0; i < (size_t)sample.triangles.count * 3; i += 301) {
        is_locked[sample.triangles.indices[i]] = true;
    }
    sample.mesh.is_locked = is_locked;
    Simplified results[2];
    for (size_t i = 0; i < 2; i++) {
        Pool *pool = i ? kiln_pool_create(5, SIZE_MAX) : NULL;
        Simplifier *simplifier = kiln_simplifier_create(pool, &sample.mesh, sample.triangles);
        REQUIRE(simplifier);
        results[i] = kiln_simplifier_reduce(simplifier, (SimplifyGoal){6000, 0.01, VERTICES_FITTED}, &arena);
        kiln_simplifier_destroy(simplifier);
        kiln_pool_destroy(pool);
    }
    REQUIRE(!arena.failed && results[0].positions && results[1].positions);
    assert_in_range(results[0].triangles.count, 5990, 6030);
    assert_int_equal(results[0].triangles.count, results[1].triangles.count);
    assert_memory_equal(results[0].anchors, results[1].anchors,
                        (size_t)results[0].triangles.count * 3 * sizeof(uint32_t));
    assert_memory_equal(results[0].positions, results[1].positions,
                        (size_t)sample.mesh.vertex_count * 3 * sizeof(float));
    for (size_t i = 0; i < (size_t)results[0].triangles.count * 3; i++) {
        const size_t vertex = results[0].anchors[i];
        if (is_locked[vertex]) {
            assert_memory_equal(results[0].positions + vertex * 3, sample.positions + vertex * 3, 3 * sizeof(float));
            is_locked[vertex] = false;
        }
    }
    assert_null(memchr(is_locked, true, sample.mesh.vertex_count));
    kiln_arena_free(&arena);
}

TEST(the_tree_finds_what_trying_every_triangle_does) {
    Arena arena = {0};
    Random random = {3};
    const Sample sample = rough_sheet(23, &random, &arena);
    Float4 *positions = KILN_ALLOC(&arena, Float4, sample.mesh.vertex_count);
    REQUIRE(positions);
    for (size_t v = 0; v < sample.mesh.vertex_count; v++) {
        positions[v] = kiln_float4(kiln_vec3_load(sample.positions + v * 3));
    }
    const Tree tree = kiln_tree_build(NULL, positions, sample.triangles, &arena);
    REQUIRE(!arena.failed);
    for (int trial = 0; trial < 300; trial++) {
        const Vec3 point = {2 * random_unit(&random) - 0.5, 2 * random_unit(&random) - 0.5, random_unit(&random) - 0.5};
        const Nearest nearest =
            kiln_tree_nearest(&tree, kiln_float4(point), random_below(&random, sample.triangles.count), 0);
        assert_float_equal(nearest.distance, distance_to((Surface){sample.positions, sample.triangles}, point, 0),
                           1e-6);
    }
    kiln_arena_free(&arena);
}

// No corner shows it: the greatest distance is inside the triangle.
TEST(a_triangle_over_a_pit_is_furthest_from_it_at_the_centre) {
    Arena arena = {0};
    const float depth = 0.25F;
    const Float4 positions[] = {{1, 0, 0}, {-0.5F, 0.8660254F, 0}, {-0.5F, -0.8660254F, 0}, {0, 0, -depth}};
    const Tree pit = kiln_tree_build(NULL, positions, (Triangles){(uint32_t[]){0, 1, 3, 1, 2, 3, 2, 0, 3}, 3}, &arena);
    REQUIRE(!arena.failed);
    // The height of a right triangle whose legs are the depth and the inner radius.
    const float expected = depth * 0.5F / sqrtf(depth * depth + 0.25F);
    Gauge gauge = {&pit, .limit = 1};
    Float4 fault;
    assert_true(kiln_gauge_triangle(&gauge, positions, &fault));
    assert_true(gauge.greatest <= expected * 1.0001F && tolerated(gauge.greatest) >= expected);
    gauge = (Gauge){&pit, .limit = expected * 0.99F};
    assert_false(kiln_gauge_triangle(&gauge, positions, &fault));
    assert_true(kiln_float4_dot(fault, fault) < 0.01F);
    kiln_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_point_passes_the_limit_and_the_error_is_the_greatest_distance),
        cmocka_unit_test(a_plane_goes_down_to_its_corners),
        cmocka_unit_test(threads_change_nothing_and_locked_points_stay),
        cmocka_unit_test(the_tree_finds_what_trying_every_triangle_does),
        cmocka_unit_test(a_triangle_over_a_pit_is_furthest_from_it_at_the_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
