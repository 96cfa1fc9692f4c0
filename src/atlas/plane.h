// Points, rigid motions and convex outlines in the plane.
#pragma once

#include "base/common.h"

#include <math.h>

typedef struct Vec2 {
    double x, y;
} Vec2;

static inline Vec2 kiln_vec2_load(const float *xy) {
    return (Vec2){xy[0], xy[1]};
}

static inline Vec2 kiln_add2(Vec2 a, Vec2 b) {
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 kiln_sub2(Vec2 a, Vec2 b) {
    return (Vec2){a.x - b.x, a.y - b.y};
}

static inline Vec2 kiln_scale2(Vec2 v, double factor) {
    return (Vec2){v.x * factor, v.y * factor};
}

static inline double kiln_dot2(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline double kiln_cross2(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static inline double kiln_square2(Vec2 v) {
    return kiln_dot2(v, v);
}

// Twice the triangle's area, which is positive for a left turn.
static inline double kiln_area2(Vec2 a, Vec2 b, Vec2 c) {
    return kiln_cross2(kiln_sub2(b, a), kiln_sub2(c, a));
}

// A quarter turn anticlockwise.
static inline Vec2 kiln_left_of(Vec2 v) {
    return (Vec2){-v.y, v.x};
}

// Zero becomes the x axis, so that the result is always a rotation.
static inline Vec2 kiln_direction2(Vec2 v) {
    const double length = sqrt(kiln_square2(v));
    return length > 0 ? kiln_scale2(v, 1 / length) : (Vec2){1, 0};
}

// A rotation is the direction that it gives the x axis.
static inline Vec2 kiln_rotate2(Vec2 rotation, Vec2 v) {
    return (Vec2){rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y};
}

typedef struct RigidMotion {
    Vec2 rotation, offset;
} RigidMotion;

static inline Vec2 kiln_move2(const RigidMotion *motion, Vec2 point) {
    return kiln_add2(kiln_rotate2(motion->rotation, point), motion->offset);
}

// Sorts `points`, and writes their convex hull to `ring`, anticlockwise and ending with its first point. `ring` needs
// room for count + 2. Returns the number of edges.
uint32_t kiln_convex_hull(Vec2 *points, uint32_t count, Vec2 *ring);

enum {
    KILN_HULL_CORNERS = 16
};

// A simplified convex hull, anticlockwise: the flattest corners are left out.
typedef struct Hull {
    float corners[KILN_HULL_CORNERS][2];
    uint32_t count;
    double area;
} Hull;

// The rectangle of least area around a hull.
typedef struct HullFrame {
    Vec2 axis; // along the longer side
    double start, length;
} HullFrame;

// Overwrites `points`, which must have room for 2 * count + 2.
void kiln_hull_create(Vec2 *points, uint32_t count, Hull *hull);
void kiln_hull_join(const Hull *fixed, const Hull *moving, const RigidMotion *motion, Hull *joined);
HullFrame kiln_hull_frame(const Hull *hull);
bool kiln_hull_is_longer(const Hull *hull, double limit);
