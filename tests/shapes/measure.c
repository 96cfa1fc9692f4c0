#include "measure.h"

#include "base/vector.h"

#include <stdlib.h>

typedef struct Edge {
    float ends[6];
} Edge;

static int compare_edges(const void *a, const void *b) {
    const float *first = ((const Edge *)a)->ends;
    const float *second = ((const Edge *)b)->ends;
    for (size_t i = 0; i < 6; i++) {
        if (first[i] != second[i]) {
            return first[i] < second[i] ? -1 : 1;
        }
    }
    return 0;
}

static bool is_closed(const kiln_shape *shape) {
    const size_t count = kiln_shape_triangle_count(shape) * 3;
    const uint32_t *indices = kiln_shape_indices(shape);
    Edge *edges = calloc(count * 2 + 1, sizeof *edges);
    REQUIRE(edges);
    Edge *twins = edges + count;
    for (size_t c = 0; c < count; c++) {
        const size_t ends[] = {indices[c], indices[c / 3 * 3 + (c + 1) % 3]};
        for (size_t i = 0; i < 6; i++) {
            edges[c].ends[i] = twins[c].ends[(i + 3) % 6] = kiln_shape_positions(shape)[ends[i / 3] * 3 + i % 3];
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    qsort(twins, count, sizeof *twins, compare_edges);
    bool closed = true;
    for (size_t c = 0; c < count; c++) {
        closed &= compare_edges(&edges[c], &twins[c]) == 0 && (c == 0 || compare_edges(&edges[c], &edges[c - 1]) != 0);
    }
    free(edges);
    return closed;
}

static void add_triangle(Measures *measures, const kiln_shape *shape, const uint32_t indices[3]) {
    const float *positions = kiln_shape_positions(shape);
    const Vec3 face = kiln_triangle_normal(positions, indices);
    REQUIRE(kiln_length(face) > 0);
    measures->area += kiln_length(face) / 2;
    measures->volume += kiln_dot(face, kiln_vec3_load(positions + (size_t)indices[0] * 3)) / 6;
    for (size_t c = 0; c < 3; c++) {
        const size_t from = indices[c];
        const size_t to = indices[(c + 1) % 3];
        const float *a = kiln_shape_uvs(shape) + from * 2;
        const float *b = kiln_shape_uvs(shape) + to * 2;
        const Vec3 normal = kiln_vec3_load(kiln_shape_normals(shape) + from * 3);
        const double length =
            kiln_length(kiln_sub(kiln_vec3_load(positions + from * 3), kiln_vec3_load(positions + to * 3)));
        REQUIRE(fabs(kiln_length(normal) - 1) < 1e-6);
        measures->uv_area += ((double)a[0] * b[1] - (double)a[1] * b[0]) / 2;
        measures->stretch = fmax(measures->stretch, fabs(hypotf(a[0] - b[0], a[1] - b[1]) / length - 1));
        measures->min_cosine = fmin(measures->min_cosine, kiln_dot(normal, kiln_normalize(face)));
    }
}

Measures measure(kiln_shape *shape) {
    assert_string_equal(kiln_shape_fault(shape) ? kiln_shape_fault(shape) : "", "");
    Measures measures = {.min_cosine = 1, .triangles = kiln_shape_triangle_count(shape), .is_closed = is_closed(shape)};
    for (size_t t = 0; t < measures.triangles; t++) {
        add_triangle(&measures, shape, kiln_shape_indices(shape) + t * 3);
    }
    kiln_shape_destroy(shape);
    return measures;
}
