#include "chart_checks.h"

#include "base/union_find.h"
#include "base/vector.h"
#include "support/test.h"

typedef struct Checker {
    const ChartSource *source;
    const Charts *charts;
    uint32_t *point_sets;
    uint32_t *point_vertices;
    bool *is_listed;
    double area, flat_area, collapsed_area, stretch_sum;
    ChartQuality quality;
} Checker;

static const uint32_t *points_of(const Checker *checker, uint32_t triangle) {
    return checker->charts->corner_points + (size_t)triangle * 3;
}

static Vec3 point_at(const Checker *checker, uint32_t point) {
    const float *xy = checker->charts->points + (size_t)point * 2;
    return (Vec3){xy[0], xy[1], 0};
}

static Vec3 vertex_at(const Checker *checker, uint32_t vertex) {
    return kiln_vec3_load(checker->source->positions + (size_t)vertex * 3);
}

static double turn(const Checker *checker, uint32_t a, uint32_t b, uint32_t c) {
    const Vec3 origin = point_at(checker, a);
    return kiln_cross(kiln_sub(point_at(checker, b), origin), kiln_sub(point_at(checker, c), origin)).z;
}

static double area_of(const ChartSource *source, uint32_t triangle) {
    return kiln_length(kiln_triangle_normal(source->positions, source->indices + (size_t)triangle * 3)) / 2;
}

static void measure_stretch(Checker *checker, uint32_t triangle) {
    const uint32_t *points = points_of(checker, triangle);
    const uint32_t *vertices = checker->source->indices + (size_t)triangle * 3;
    const double twice_flat = turn(checker, points[0], points[1], points[2]);
    REQUIRE(twice_flat > 0 && isfinite(twice_flat));
    Vec3 along_x = {0};
    Vec3 along_y = {0};
    for (size_t k = 1; k < 3; k++) {
        const Vec3 opposite = kiln_sub(point_at(checker, points[(k + 1) % 3]), point_at(checker, points[(k + 2) % 3]));
        const Vec3 offset = kiln_sub(vertex_at(checker, vertices[k]), vertex_at(checker, vertices[0]));
        along_x = kiln_add(along_x, kiln_scale(offset, opposite.y / twice_flat));
        along_y = kiln_add(along_y, kiln_scale(offset, opposite.x / twice_flat));
    }
    const double squared = (kiln_dot(along_x, along_x) + kiln_dot(along_y, along_y)) / 2;
    const double area = area_of(checker->source, triangle);
    checker->area += area;
    checker->flat_area += twice_flat / 2;
    checker->collapsed_area += squared < 100 ? 0 : area;
    checker->stretch_sum += squared < 100 ? squared * area : 0;
}

static void check_triangle(Checker *checker, uint32_t chart, uint32_t triangle) {
    REQUIRE(triangle < checker->source->triangle_count && !checker->is_listed[triangle]);
    checker->is_listed[triangle] = true;
    const uint32_t *points = points_of(checker, triangle);
    for (size_t k = 0; k < 3; k++) {
        REQUIRE(points[k] >= checker->charts->first_point[chart] &&
                points[k] < checker->charts->first_point[chart + 1]);
        const uint32_t vertex = checker->source->indices[(size_t)triangle * 3 + k];
        const uint32_t known = checker->point_vertices[points[k]];
        REQUIRE(known == 0 || kiln_length(kiln_sub(vertex_at(checker, known - 1), vertex_at(checker, vertex))) == 0);
        checker->point_vertices[points[k]] = vertex + 1;
        kiln_sets_join(checker->point_sets, points[0], points[k]);
    }
    measure_stretch(checker, triangle);
}

static bool has_separating_edge(const Checker *checker, const uint32_t *own, const uint32_t *other) {
    for (size_t k = 0; k < 3; k++) {
        const uint32_t a = own[k];
        const uint32_t b = own[(k + 1) % 3];
        if (turn(checker, a, b, other[0]) <= 0 && turn(checker, a, b, other[1]) <= 0 &&
            turn(checker, a, b, other[2]) <= 0) {
            return true;
        }
    }
    return false;
}

static void check_pairs(Checker *checker, const uint32_t *triangles, uint32_t count, uint32_t index) {
    const uint32_t *own = points_of(checker, triangles[index]);
    bool is_shared[3] = {false};
    for (uint32_t j = 0; j < count; j++) {
        const uint32_t *other = points_of(checker, triangles[j]);
        REQUIRE(j <= index || has_separating_edge(checker, own, other) || has_separating_edge(checker, other, own));
        for (size_t k = 0; k < 9; k++) {
            is_shared[k / 3] |= own[k / 3] == other[(k + 1) % 3] && own[(k / 3 + 1) % 3] == other[k % 3];
        }
    }
    for (size_t k = 0; k < 3; k++) {
        const Vec3 edge = kiln_sub(point_at(checker, own[k]), point_at(checker, own[(k + 1) % 3]));
        checker->quality.seam_length += is_shared[k] ? 0 : kiln_length(edge);
    }
}

static void check_chart(Checker *checker, uint32_t chart) {
    const Charts *charts = checker->charts;
    const uint32_t *triangles = charts->triangles + charts->first_triangle[chart];
    const uint32_t count = charts->first_triangle[chart + 1] - charts->first_triangle[chart];
    REQUIRE(count > 0);
    for (uint32_t i = 0; i < count; i++) {
        check_triangle(checker, chart, triangles[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        check_pairs(checker, triangles, count, i);
    }
    for (uint32_t point = charts->first_point[chart]; point < charts->first_point[chart + 1]; point++) {
        REQUIRE(kiln_sets_find(checker->point_sets, point) == charts->first_point[chart]);
        for (uint32_t other = charts->first_point[chart]; other < point; other++) {
            const double span = kiln_length(kiln_sub(point_at(checker, point), point_at(checker, other)));
            checker->quality.longest_span = KILN_MAX(checker->quality.longest_span, span);
        }
    }
}

ChartQuality check_charts(const ChartSource *source, const Charts *charts) {
    Arena arena = {0};
    Checker checker = {.source = source,
                       .charts = charts,
                       .point_sets = kiln_sets_create(&arena, charts->first_point[charts->count]),
                       .point_vertices = KILN_ZEROED(&arena, uint32_t, charts->first_point[charts->count]),
                       .is_listed = KILN_ZEROED(&arena, bool, source->triangle_count)};
    REQUIRE(checker.point_sets && checker.point_vertices && checker.is_listed);
    for (uint32_t chart = 0; chart < charts->count; chart++) {
        check_chart(&checker, chart);
    }
    for (uint32_t triangle = 0; triangle < source->triangle_count; triangle++) {
        REQUIRE(checker.is_listed[triangle] == (area_of(source, triangle) > 0));
        REQUIRE(checker.is_listed[triangle] || points_of(&checker, triangle)[0] == KILN_NONE);
    }
    REQUIRE(checker.collapsed_area <= 1e-4 * checker.area);
    REQUIRE(fabs(checker.flat_area - checker.area) <= 0.02 * checker.area);
    checker.quality.stretch = checker.area > 0 ? sqrt(checker.stretch_sum * checker.flat_area) / checker.area : 1;
    kiln_arena_free(&arena);
    return checker.quality;
}
