// Points, directions and affine transforms, in doubles: node transforms run to millions of metres.
#pragma once

#include "base/common.h"

#include <math.h>

typedef struct Vec3 {
    double x, y, z;
} Vec3;

// Column-major, as in glTF.
typedef struct Matrix {
    double m[16];
} Matrix;

#define KILN_IDENTITY ((Matrix){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})

static inline Vec3 kiln_vec3_load(const float *xyz) {
    return (Vec3){xyz[0], xyz[1], xyz[2]};
}

static inline void kiln_vec3_store(float *xyz, Vec3 v) {
    xyz[0] = (float)v.x;
    xyz[1] = (float)v.y;
    xyz[2] = (float)v.z;
}

static inline Vec3 kiln_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 kiln_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 kiln_scale(Vec3 v, double factor) {
    return (Vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double kiln_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 kiln_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double kiln_length(Vec3 v) {
    return sqrt(kiln_dot(v, v));
}

// Zero stays zero.
static inline Vec3 kiln_normalize(Vec3 v) {
    const double length = kiln_length(v);
    return length > 0 ? kiln_scale(v, 1 / length) : v;
}

// Of unit length too. Duff and others, "Building an Orthonormal Basis, Revisited", 2017.
static inline Vec3 kiln_perpendicular(Vec3 unit) {
    const double sign = unit.z < 0 ? -1 : 1;
    const double a = -1 / (sign + unit.z);
    return (Vec3){1 + sign * unit.x * unit.x * a, sign * unit.x * unit.y * a, -sign * unit.x};
}

// As long as twice the triangle's area.
static inline Vec3 kiln_triangle_normal(const float *positions, const uint32_t indices[3]) {
    const Vec3 first = kiln_vec3_load(positions + (size_t)indices[0] * 3);
    return kiln_cross(kiln_sub(kiln_vec3_load(positions + (size_t)indices[1] * 3), first),
                      kiln_sub(kiln_vec3_load(positions + (size_t)indices[2] * 3), first));
}

static inline Vec3 kiln_matrix_column(const Matrix *matrix, size_t column) {
    return (Vec3){matrix->m[column * 4], matrix->m[column * 4 + 1], matrix->m[column * 4 + 2]};
}

static inline Vec3 kiln_transform_direction(const Matrix *matrix, Vec3 v) {
    const double *m = matrix->m;
    return (Vec3){m[0] * v.x + m[4] * v.y + m[8] * v.z, m[1] * v.x + m[5] * v.y + m[9] * v.z,
                  m[2] * v.x + m[6] * v.y + m[10] * v.z};
}

static inline Vec3 kiln_transform_point(const Matrix *matrix, Vec3 v) {
    return kiln_add(kiln_transform_direction(matrix, v), kiln_matrix_column(matrix, 3));
}

// The transform that applies `inner`, then `outer`.
Matrix kiln_matrix_multiply(const Matrix *outer, const Matrix *inner);
// `rotation` is a quaternion in the order x, y, z, w.
Matrix kiln_matrix_compose(const double translation[3], const double rotation[4], const double scale[3]);
// Of an affine transform. One that flattens space gives the identity.
Matrix kiln_matrix_invert(const Matrix *matrix);
// The same transform, with its results relative to `origin`.
Matrix kiln_matrix_from(const Matrix *matrix, Vec3 origin);
// Negative for a transform that mirrors.
double kiln_matrix_determinant(const Matrix *matrix);
// What transforms normals as `matrix` does points, up to their length: its inverse transpose, times a positive number.
Matrix kiln_normal_matrix(const Matrix *matrix);
// The length of the longest axis.
double kiln_matrix_largest_scale(const Matrix *matrix);

typedef struct Box {
    Vec3 low, high;
} Box;

#define KILN_EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline void kiln_box_include(Box *box, Vec3 point) {
    box->low = (Vec3){KILN_MIN(point.x, box->low.x), KILN_MIN(point.y, box->low.y), KILN_MIN(point.z, box->low.z)};
    box->high = (Vec3){KILN_MAX(point.x, box->high.x), KILN_MAX(point.y, box->high.y), KILN_MAX(point.z, box->high.z)};
}

// Zero for an empty box.
static inline Vec3 kiln_box_size(const Box *box) {
    return box->low.x <= box->high.x ? kiln_sub(box->high, box->low) : (Vec3){0};
}

static inline double kiln_box_longest_side(const Box *box) {
    const Vec3 size = kiln_box_size(box);
    return KILN_MAX(size.x, KILN_MAX(size.y, size.z));
}

// Bits 0, 1 and 2 of `corner` choose the high end of x, y and z.
static inline Vec3 kiln_box_corner(const Box *box, uint32_t corner) {
    return (Vec3){(corner & 1 ? box->high : box->low).x, (corner & 2 ? box->high : box->low).y,
                  (corner & 4 ? box->high : box->low).z};
}

static inline Vec3 kiln_box_centre(const Box *box) {
    return kiln_scale(kiln_add(box->low, box->high), 0.5);
}

static inline bool kiln_boxes_meet(const Box *a, const Box *b) {
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y && b->low.y <= a->high.y &&
           a->low.z <= b->high.z && b->low.z <= a->high.z;
}

static inline Box kiln_box_widened(Box box, Vec3 margins) {
    return (Box){kiln_sub(box.low, margins), kiln_add(box.high, margins)};
}

static inline Box kiln_box_grown(const Box *box, double margin) {
    return kiln_box_widened(*box, (Vec3){margin, margin, margin});
}

static inline void kiln_box_join(Box *box, const Box *other) {
    if (other->low.x <= other->high.x) {
        kiln_box_include(box, other->low);
        kiln_box_include(box, other->high);
    }
}
