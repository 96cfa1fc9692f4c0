// What the makers and operations of shapes share. Makers add loose faces, then weld them.
#pragma once

#include "author/shapes/shape.h"
#include "base/vector.h"

// Bounds what one call can allocate from a few numbers.
#define KILN_MAX_MADE_TRIANGLES 2000000.0
// Edges that bend by less, in degrees, are smooth unless a maker knows better. A chamfer stays hard.
#define KILN_DEFAULT_CREASE 40.0

typedef struct ShapeVertex {
    Vec3 position;
    Vec3 normal;
    kiln_vec2 uv;
} ShapeVertex;

// Small enough that sums and areas fit a float. False for NaN.
static inline bool kiln_is_measure(double value) {
    return fabs(value) <= 1e12;
}

static inline bool kiln_is_length(double value) {
    return value > 0 && kiln_is_measure(value);
}

static inline bool kiln_is_point(Vec3 v) {
    return kiln_is_measure(v.x) && kiln_is_measure(v.y) && kiln_is_measure(v.z);
}

static inline Vec3 kiln_vec3_of(kiln_vec3 v) {
    return (Vec3){v.x, v.y, v.z};
}

static inline Vec3 kiln_shape_position(const kiln_shape *shape, uint32_t vertex) {
    return kiln_vec3_load(shape->positions + (size_t)vertex * 3);
}

// The cosine and sine. Exact at right angles, and the same with every C library.
kiln_vec2 kiln_turn(double degrees);
// Whether two unit vectors differ by less than the angle that has this cosine, whatever their rounding.
static inline bool kiln_bends_less(Vec3 a, Vec3 b, double cosine) {
    return kiln_dot(a, b) > cosine + 1e-6;
}

// True-scale UVs on a plane with this unit normal: U is level and V rises, or on a floor U runs along X.
kiln_vec2 kiln_plane_uv(Vec3 normal, Vec3 point);

// Refuses a maker that would make more than KILN_MAX_MADE_TRIANGLES.
bool kiln_shape_admit(kiln_shape *shape, double triangles);
// White. The shape must have room.
void kiln_shape_add_vertex(kiln_shape *shape, const ShapeVertex *vertex);
// Leaves out a triangle that has no area. The shape must have room.
void kiln_shape_add_triangle(kiln_shape *shape, uint32_t a, uint32_t b, uint32_t c);
// Convex and counter-clockwise; corners may coincide.
void kiln_shape_add_face(kiln_shape *shape, const ShapeVertex *corners, uint32_t count);
// Copies a vertex to the end of `shape`, which must have room.
void kiln_shape_take_vertex(kiln_shape *shape, const kiln_shape *source, uint32_t vertex);
// Gives `shape` the contents of `other`, faulty or not, and frees `other`'s place.
void kiln_shape_replace(kiln_shape *shape, kiln_shape *other);
// Joins equal vertices, and drops unused ones.
void kiln_shape_weld(kiln_shape *shape);
// Welds what a maker made, and refuses it if it has no surface. Returns the shape.
kiln_shape *kiln_shape_finish(kiln_shape *shape);

// Keeps the UVs at their scale through `matrix`. Call it before the positions change.
void kiln_shape_stretch_uvs(kiln_shape *shape, const Matrix *matrix);
