// Keeps UVs at their scale through a transform. Each island of UVs gets one linear map, so that no seam is added. It
// is exact where the island stretches evenly, as a flat face does, and otherwise the mean.
#include "author/shapes/making.h"
#include "base/union_find.h"

// Takes (u, v) to (wide * u + shear * v, tall * v), which keeps courses level.
typedef struct Stretch {
    double wide, shear, tall;
    double weight;
} Stretch;

// The map from UVs to metres in the face's plane, given the steps that a unit of U and of V make.
static Stretch metres_of(Vec3 along_u, Vec3 along_v) {
    const double wide = kiln_length(along_u);
    return (Stretch){wide, kiln_dot(along_u, along_v) / wide, kiln_length(kiln_cross(along_u, along_v)) / wide, 1};
}

static void add_triangle(Stretch *sum, const kiln_shape *shape, const uint32_t indices[3], const Matrix *matrix) {
    Vec3 edges[2];
    kiln_vec2 steps[2];
    const float *first = shape->uvs + (size_t)indices[0] * 2;
    for (size_t i = 0; i < 2; i++) {
        const float *uv = shape->uvs + (size_t)indices[i + 1] * 2;
        edges[i] = kiln_sub(kiln_shape_position(shape, indices[i + 1]), kiln_shape_position(shape, indices[0]));
        steps[i] = (kiln_vec2){(double)uv[0] - first[0], (double)uv[1] - first[1]};
    }
    // Both are scaled by the area in UVs, which cancels.
    const Vec3 along_u = kiln_sub(kiln_scale(edges[0], steps[1].y), kiln_scale(edges[1], steps[0].y));
    const Vec3 along_v = kiln_sub(kiln_scale(edges[1], steps[0].x), kiln_scale(edges[0], steps[1].x));
    const double weight = fabs(steps[0].x * steps[1].y - steps[0].y * steps[1].x);
    if (weight > 0 && kiln_length(kiln_cross(along_u, along_v)) > 0) {
        const Stretch before = metres_of(along_u, along_v);
        const Stretch after =
            metres_of(kiln_transform_direction(matrix, along_u), kiln_transform_direction(matrix, along_v));
        const double tall = after.tall / before.tall;
        sum->wide += weight * after.wide / before.wide;
        sum->shear += weight * (after.shear - before.shear * tall) / before.wide;
        sum->tall += weight * tall;
        sum->weight += weight;
    }
}

static void stretch_vertex(kiln_shape *shape, size_t vertex, Stretch stretch) {
    float *uv = shape->uvs + vertex * 2;
    if (!shape->is_card[vertex] && stretch.weight > 0) {
        uv[0] = (float)((stretch.wide * uv[0] + stretch.shear * uv[1]) / stretch.weight);
        uv[1] = (float)(stretch.tall * uv[1] / stretch.weight);
    }
}

static void stretch_islands(kiln_shape *shape, const Matrix *matrix) {
    Arena scratch = {0};
    uint32_t *islands = kiln_sets_create(&scratch, shape->vertex_count);
    Stretch *sums = KILN_ZEROED(&scratch, Stretch, shape->vertex_count);
    if (scratch.failed) {
        kiln_shape_refuse_memory(shape);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *indices = shape->indices + t * 3;
        kiln_sets_join(islands, kiln_sets_join(islands, indices[0], indices[1]), indices[2]);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *indices = shape->indices + t * 3;
        add_triangle(&sums[kiln_sets_find(islands, indices[0])], shape, indices, matrix);
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        stretch_vertex(shape, v, sums[kiln_sets_find(islands, v)]);
    }
    kiln_arena_free(&scratch);
}

static bool scales_evenly(const Matrix *matrix, double scale) {
    bool is_even = true;
    for (size_t c = 0; c < 3; c++) {
        const Vec3 axis = kiln_scale(kiln_matrix_column(matrix, c), 1 / scale);
        const Vec3 next = kiln_scale(kiln_matrix_column(matrix, (c + 1) % 3), 1 / scale);
        is_even &= fabs(kiln_dot(axis, axis) - 1) < 1e-6 && fabs(kiln_dot(axis, next)) < 1e-6;
    }
    return is_even;
}

void kiln_shape_stretch_uvs(kiln_shape *shape, const Matrix *matrix) {
    const double scale = kiln_matrix_largest_scale(matrix);
    if (!scales_evenly(matrix, scale)) {
        stretch_islands(shape, matrix);
    } else if (fabs(scale - 1) > 1e-9) {
        for (uint32_t v = 0; v < shape->vertex_count; v++) {
            stretch_vertex(shape, v, (Stretch){scale, 0, scale, 1});
        }
    }
}
