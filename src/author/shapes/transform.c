// Operations that change a shape's vertices in place.
#include "author/shapes/making.h"

#include <string.h>

static bool is_affine(const Matrix *matrix) {
    bool is_finite = true;
    for (size_t i = 0; i < 16; i++) {
        is_finite &= kiln_is_measure(matrix->m[i]);
    }
    return is_finite && matrix->m[3] == 0 && matrix->m[7] == 0 && matrix->m[11] == 0 && matrix->m[15] == 1;
}

static bool move_vertices(kiln_shape *shape, const Matrix *matrix) {
    const Matrix for_normals = kiln_normal_matrix(matrix);
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        const Vec3 position = kiln_transform_point(matrix, kiln_shape_position(shape, v));
        if (!kiln_is_point(position) || !isfinite(shape->uvs[(size_t)v * 2]) ||
            !isfinite(shape->uvs[(size_t)v * 2 + 1])) {
            return kiln_shape_refuse(shape, "a transform takes it too far from the origin");
        }
        float *normal = shape->normals + (size_t)v * 3;
        kiln_vec3_store(shape->positions + (size_t)v * 3, position);
        kiln_vec3_store(normal, kiln_normalize(kiln_transform_direction(&for_normals, kiln_vec3_load(normal))));
    }
    return true;
}

static void apply(kiln_shape *shape, Matrix matrix) {
    const double determinant = kiln_matrix_determinant(&matrix);
    if (!is_affine(&matrix)) {
        kiln_shape_refuse(shape, "a transform must be finite and affine");
    } else if (fabs(determinant) < 1e-36) {
        kiln_shape_refuse(shape, "a transform must not flatten it, as a scale of 0 does");
    }
    if (!kiln_shape_vertex_count(shape)) {
        return;
    }
    kiln_shape_stretch_uvs(shape, &matrix);
    if (move_vertices(shape, &matrix) && determinant < 0) {
        for (size_t t = 0; t < shape->triangle_count; t++) {
            const uint32_t second = shape->indices[t * 3 + 1];
            shape->indices[t * 3 + 1] = shape->indices[t * 3 + 2];
            shape->indices[t * 3 + 2] = second;
        }
    }
}

void kiln_shape_transform(kiln_shape *shape, const double column_major[16]) {
    Matrix matrix = {{0}};
    if (column_major) {
        memcpy(matrix.m, column_major, sizeof matrix.m);
    }
    apply(shape, matrix);
}

void kiln_shape_move(kiln_shape *shape, kiln_vec3 offset) {
    apply(shape, (Matrix){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, offset.x, offset.y, offset.z, 1}});
}

void kiln_shape_scale(kiln_shape *shape, kiln_vec3 factors) {
    apply(shape, (Matrix){{factors.x, 0, 0, 0, 0, factors.y, 0, 0, 0, 0, factors.z, 0, 0, 0, 0, 1}});
}

// The map of v to same * v + across * (unit x v) + along * (unit . v) unit.
static Matrix about(Vec3 unit, double same, double across, double along) {
    Matrix matrix = KILN_IDENTITY;
    for (size_t c = 0; c < 3; c++) {
        const Vec3 v = kiln_matrix_column(&matrix, c);
        const Vec3 image = kiln_add(kiln_add(kiln_scale(v, same), kiln_scale(kiln_cross(unit, v), across)),
                                    kiln_scale(unit, along * kiln_dot(unit, v)));
        memcpy(matrix.m + c * 4, (const double[]){image.x, image.y, image.z}, 3 * sizeof(double));
    }
    return matrix;
}

void kiln_shape_rotate(kiln_shape *shape, kiln_vec3 axis, double degrees) {
    if (!kiln_is_length(kiln_length(kiln_vec3_of(axis))) || !isfinite(degrees)) {
        kiln_shape_refuse(shape, "a rotation needs a finite angle, and a finite axis that is not zero");
        return;
    }
    const kiln_vec2 turn = kiln_turn(degrees);
    apply(shape, about(kiln_normalize(kiln_vec3_of(axis)), turn.x, turn.y, 1 - turn.x));
}

void kiln_shape_mirror(kiln_shape *shape, kiln_vec3 normal) {
    if (!kiln_is_length(kiln_length(kiln_vec3_of(normal)))) {
        kiln_shape_refuse(shape, "a mirror needs a finite normal that is not zero");
        return;
    }
    apply(shape, about(kiln_normalize(kiln_vec3_of(normal)), 1, 0, -2));
}

void kiln_shape_tint(kiln_shape *shape, kiln_color color) {
    const double channels[] = {color.r, color.g, color.b, color.a};
    for (size_t c = 0; c < 4; c++) {
        if (!(channels[c] >= 0 && channels[c] <= 1)) {
            kiln_shape_refuse(shape, "a tint's channels must be from 0 to 1");
        }
    }
    const size_t count = kiln_shape_vertex_count(shape) * 4;
    for (size_t i = 0; i < count; i++) {
        shape->colors[i] = (float)(shape->colors[i] * channels[i % 4]);
    }
}

void kiln_shape_move_uvs(kiln_shape *shape, double degrees, kiln_vec2 scale, kiln_vec2 offset) {
    const kiln_vec2 turn = isfinite(degrees) ? kiln_turn(degrees) : (kiln_vec2){NAN, NAN};
    for (size_t v = 0; v < kiln_shape_vertex_count(shape); v++) {
        float *uv = shape->uvs + v * 2;
        const double x = (uv[0] * turn.x - uv[1] * turn.y) * scale.x + offset.x;
        const double y = (uv[0] * turn.y + uv[1] * turn.x) * scale.y + offset.y;
        if (!kiln_is_measure(x) || !kiln_is_measure(y)) {
            kiln_shape_refuse(shape, "UVs must be moved by finite numbers");
            return;
        }
        uv[0] = (float)x;
        uv[1] = (float)y;
    }
}
