#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BOX_VERTICES = 8,
    BOX_CORNERS = 36,
    SIZE = 128,
    PADDING = 4,
};

static const float BOX[BOX_VERTICES][3] = {{0, 0, 0}, {2, 0, 0}, {0, 1, 0}, {2, 1, 0},
                                           {0, 0, 1}, {2, 0, 1}, {0, 1, 1}, {2, 1, 1}};
static const uint32_t BOX_INDICES[BOX_CORNERS] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                                  2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
static const double BOX_AREA = 10;

typedef struct Bench {
    kiln_context *context;
    kiln_unwrapper *unwrapper;
    kiln_report *report;
    kiln_unwrap_options options;
} Bench;

static Bench bench_create(size_t boxes) {
    Bench bench = {kiln_context_create(NULL), kiln_unwrapper_create(), .report = kiln_report_create()};
    kiln_unwrap_options_init(&bench.options);
    bench.options.atlas_size = SIZE;
    for (size_t i = 0; i < boxes; i++) {
        REQUIRE(kiln_unwrapper_add(bench.unwrapper, (const float *)BOX, BOX_VERTICES, 0, BOX_INDICES, BOX_CORNERS,
                                   NULL) == KILN_OK);
    }
    return bench;
}

static void bench_destroy(const Bench *bench) {
    kiln_report_destroy(bench->report);
    kiln_unwrapper_destroy(bench->unwrapper);
    kiln_context_destroy(bench->context);
}

static kiln_status run(Bench *bench) {
    kiln_report_destroy(bench->report);
    bench->report = kiln_report_create();
    return kiln_unwrapper_run(bench->context, bench->unwrapper, &bench->options, bench->report);
}

static double figure(const Bench *bench, const char *name) {
    return kiln_report_number(bench->report, "lightmap", 0, name);
}

static const float *uv_at(const Bench *bench, size_t mesh, size_t corner) {
    const uint32_t vertex = kiln_unwrapped_indices(bench->unwrapper, mesh)[corner];
    REQUIRE(vertex < kiln_unwrapped_vertex_count(bench->unwrapper, mesh));
    return kiln_unwrapped_uvs(bench->unwrapper, mesh) + (size_t)vertex * 2;
}

static double turn(const float *a, const float *b, const float *p) {
    return ((double)b[0] - a[0]) * ((double)p[1] - a[1]) - ((double)b[1] - a[1]) * ((double)p[0] - a[0]);
}

static uint32_t triangles_over(const Bench *bench, size_t boxes, const float point[2]) {
    uint32_t count = 0;
    for (size_t mesh = 0; mesh < boxes; mesh++) {
        for (size_t i = 0; i < BOX_CORNERS; i += 3) {
            const float *a = uv_at(bench, mesh, i);
            const float *b = uv_at(bench, mesh, i + 1);
            const float *c = uv_at(bench, mesh, i + 2);
            count += turn(a, b, point) > 1e-9 && turn(b, c, point) > 1e-9 && turn(c, a, point) > 1e-9;
        }
    }
    return count;
}

TEST(the_result_has_the_same_triangles_over_split_vertices) {
    Bench bench = bench_create(1);
    REQUIRE(run(&bench) == KILN_OK);
    const uint32_t *sources = kiln_unwrapped_sources(bench.unwrapper, 0);
    for (size_t i = 0; i < BOX_CORNERS; i++) {
        const float *uv = uv_at(&bench, 0, i);
        assert_true(fminf(uv[0], uv[1]) * SIZE > PADDING / 2.0 - 0.01);
        assert_true(fmaxf(uv[0], uv[1]) * SIZE < SIZE - PADDING / 2.0 + 0.01);
        assert_int_equal(sources[kiln_unwrapped_indices(bench.unwrapper, 0)[i]], BOX_INDICES[i]);
    }
    assert_true(figure(&bench, "verticesBefore") == BOX_VERTICES);
    assert_true(figure(&bench, "verticesAfter") > BOX_VERTICES);
    assert_true(figure(&bench, "verticesAfter") == (double)kiln_unwrapped_vertex_count(bench.unwrapper, 0));
    bench_destroy(&bench);
}

TEST(meshes_share_the_square_without_overlap) {
    enum {
        BOXES = 3,
        SAMPLES = 20000
    };
    Bench bench = bench_create(BOXES);
    REQUIRE(run(&bench) == KILN_OK);
    Random random = {1};
    double covered = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const float point[] = {(float)random_unit(&random), (float)random_unit(&random)};
        const uint32_t count = triangles_over(&bench, BOXES, point);
        assert_true(count <= 1);
        covered += (double)count / SAMPLES;
    }
    assert_true(fabs(covered - figure(&bench, "coverage")) < 0.02);
    assert_true(fabs(SIZE * sqrt(covered / (BOXES * BOX_AREA)) / figure(&bench, "texelsPerMetre") - 1) < 0.05);
    bench_destroy(&bench);
}

TEST(strided_vertices_without_indices_are_copied_and_give_the_same_layout) {
    Bench indexed = bench_create(1);
    Bench loose = bench_create(0);
    float vertices[BOX_CORNERS][5];
    memset(vertices, 0xff, sizeof vertices);
    for (size_t i = 0; i < BOX_CORNERS; i++) {
        memcpy(vertices[i], BOX[BOX_INDICES[i]], sizeof *BOX);
    }
    REQUIRE(kiln_unwrapper_add(loose.unwrapper, (const float *)vertices, BOX_CORNERS, sizeof *vertices, NULL, 0,
                               NULL) == KILN_OK);
    memset(vertices, 0xff, sizeof vertices);
    REQUIRE(run(&indexed) == KILN_OK && run(&loose) == KILN_OK);
    assert_int_equal(kiln_unwrapped_vertex_count(loose.unwrapper, 0), BOX_CORNERS);
    assert_true(figure(&loose, "charts") == figure(&indexed, "charts"));
    assert_true(fabs(figure(&loose, "coverage") - figure(&indexed, "coverage")) < 0.05);
    bench_destroy(&indexed);
    bench_destroy(&loose);
}

TEST(a_density_chooses_the_size) {
    Bench bench = bench_create(1);
    bench.options.density = 20;
    assert_int_not_equal(run(&bench), KILN_OK);
    assert_string_equal(last_code(bench.report), "KILN_BAD_OPTION");
    bench.options.atlas_size = 0;
    REQUIRE(run(&bench) == KILN_OK);
    // The faces alone take 4000 of the 4096 texels in a square of 64.
    assert_true(figure(&bench, "size") == 128 && figure(&bench, "texelsPerMetre") >= 20);
    bench_destroy(&bench);
}

TEST(a_run_that_does_not_fit_leaves_no_result_and_names_a_size_that_does) {
    Bench bench = bench_create(20);
    REQUIRE(run(&bench) == KILN_OK);
    bench.options.atlas_size = 8;
    assert_int_equal(run(&bench), KILN_FAILED);
    assert_string_equal(last_code(bench.report), "KILN_LIGHTMAP_TOO_SMALL");
    assert_null(kiln_unwrapped_uvs(bench.unwrapper, 0));
    const char *advice = strstr(kiln_diagnostic_message(kiln_report_diagnostic(bench.report, 0)), "`atlas_size` ");
    REQUIRE(advice);
    bench.options.atlas_size = (uint32_t)strtoul(strchr(advice, ' '), NULL, 10);
    assert_int_equal(run(&bench), KILN_OK);
    assert_non_null(kiln_unwrapped_uvs(bench.unwrapper, 19));
    bench_destroy(&bench);
}

TEST(a_bad_mesh_is_refused_and_takes_no_number) {
    static const float UNBOUNDED[] = {0, 0, 0, 1, 0, 0, 0, INFINITY, 0};
    const float *box = (const float *)BOX;
    Bench bench = bench_create(0);
    assert_int_not_equal(kiln_unwrapper_add(bench.unwrapper, UNBOUNDED, 3, 0, NULL, 0, bench.report), KILN_OK);
    assert_string_equal(last_code(bench.report), "KILN_POSITION_NOT_FINITE");
    assert_int_not_equal(kiln_unwrapper_add(bench.unwrapper, box, 7, 0, BOX_INDICES, BOX_CORNERS, bench.report),
                         KILN_OK);
    assert_string_equal(last_code(bench.report), "KILN_DATA_INCONSISTENT");
    assert_int_not_equal(kiln_unwrapper_add(bench.unwrapper, box, 8, 0, BOX_INDICES, 35, NULL), KILN_OK);
    assert_int_not_equal(kiln_unwrapper_add(bench.unwrapper, box, 3, 8, NULL, 0, NULL), KILN_OK);
    assert_int_not_equal(kiln_unwrapper_add(bench.unwrapper, NULL, 3, 0, NULL, 0, NULL), KILN_OK);
    REQUIRE(kiln_unwrapper_add(bench.unwrapper, box, 3, 0, NULL, 0, NULL) == KILN_OK);
    REQUIRE(run(&bench) == KILN_OK);
    assert_int_equal(kiln_unwrapped_vertex_count(bench.unwrapper, 0), 3);
    assert_int_equal(kiln_unwrapped_vertex_count(bench.unwrapper, 1), 0);
    bench_destroy(&bench);
}

TEST(nothing_and_meshes_without_area_are_unwrapped_too) {
    static const float LINE[] = {0, 0, 0, 1, 0, 0, 2, 0, 0};
    Bench bench = bench_create(0);
    assert_int_equal(run(&bench), KILN_OK);
    REQUIRE(kiln_unwrapper_add(bench.unwrapper, NULL, 0, 0, NULL, 0, NULL) == KILN_OK);
    REQUIRE(kiln_unwrapper_add(bench.unwrapper, LINE, 3, 0, NULL, 0, NULL) == KILN_OK);
    REQUIRE(kiln_unwrapper_run(bench.context, bench.unwrapper, NULL, NULL) == KILN_OK);
    assert_int_equal(kiln_unwrapped_vertex_count(bench.unwrapper, 0), 0);
    for (size_t i = 0; i < 6; i++) {
        const float value = uv_at(&bench, 1, i / 2)[i % 2];
        assert_true(value >= 0 && value <= 1);
    }
    bench_destroy(&bench);
}

TEST(a_missing_unwrapper_is_refused_and_has_no_result) {
    Bench bench = bench_create(1);
    assert_null(kiln_unwrapped_indices(bench.unwrapper, 0));
    assert_int_not_equal(kiln_unwrapper_add(NULL, (const float *)BOX, 3, 0, NULL, 0, NULL), KILN_OK);
    assert_int_not_equal(kiln_unwrapper_run(bench.context, NULL, NULL, NULL), KILN_OK);
    assert_int_equal(kiln_unwrapped_vertex_count(NULL, 0), 0);
    assert_null(kiln_unwrapped_uvs(NULL, 0));
    kiln_unwrapper_destroy(NULL);
    bench_destroy(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_has_the_same_triangles_over_split_vertices),
        cmocka_unit_test(meshes_share_the_square_without_overlap),
        cmocka_unit_test(strided_vertices_without_indices_are_copied_and_give_the_same_layout),
        cmocka_unit_test(a_density_chooses_the_size),
        cmocka_unit_test(a_run_that_does_not_fit_leaves_no_result_and_names_a_size_that_does),
        cmocka_unit_test(a_bad_mesh_is_refused_and_takes_no_number),
        cmocka_unit_test(nothing_and_meshes_without_area_are_unwrapped_too),
        cmocka_unit_test(a_missing_unwrapper_is_refused_and_has_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
