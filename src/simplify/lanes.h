// Four points at once, one in each lane.
#pragma once

#include "base/float4.h"

typedef struct Lanes {
    Float4 x, y, z;
} Lanes;

static inline Float4 float4_splat(float value) {
    return (Float4){value, value, value, value};
}

static inline Float4 float4_cross(Float4 a, Float4 b) {
    const Float4 turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) - b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

static inline Vec3 float4_to_vec3(Float4 v) {
    return (Vec3){v[0], v[1], v[2]};
}

static inline Float4 float4_abs(Float4 v) {
    return (Float4)((Int4)v & INT32_MAX);
}

static inline Float4 float4_sqrt(Float4 v) {
#ifdef __SSE2__
    return _mm_sqrt_ps(v);
#else
    return (Float4){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}

static inline float float4_sum(Float4 v) {
    const Float4 halves = v + __builtin_shufflevector(v, v, 2, 3, 0, 1);
    return halves[0] + halves[1];
}

static inline float float4_lowest(Float4 v) {
    const Float4 halves = kiln_float4_min(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
    return KILN_MIN(halves[0], halves[1]);
}

static inline float float4_highest(Float4 v) {
    const Float4 halves = kiln_float4_max(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
    return KILN_MAX(halves[0], halves[1]);
}

// The first lane that holds `value`, or else the last.
static inline uint32_t float4_find(Float4 v, float value) {
    return (uint32_t)__builtin_ctz(kiln_lane_bits(v == float4_splat(value)) | 8);
}

static inline Lanes lanes_of(Float4 a, Float4 b, Float4 c, Float4 d) {
    const Float4 low[] = {__builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(c, d, 0, 4, 1, 5)};
    const Float4 high[] = {__builtin_shufflevector(a, b, 2, 6, 3, 7), __builtin_shufflevector(c, d, 2, 6, 3, 7)};
    return (Lanes){__builtin_shufflevector(low[0], low[1], 0, 1, 4, 5),
                   __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7),
                   __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5)};
}

static inline Float4 lane_of(Lanes lanes, size_t lane) {
    return (Float4){lanes.x[lane], lanes.y[lane], lanes.z[lane], 0};
}

static inline Lanes lanes_splat(Float4 v) {
    return (Lanes){float4_splat(v[0]), float4_splat(v[1]), float4_splat(v[2])};
}

static inline Lanes lanes_add(Lanes a, Lanes b) {
    return (Lanes){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Lanes lanes_sub(Lanes a, Lanes b) {
    return (Lanes){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Lanes lanes_min(Lanes a, Lanes b) {
    return (Lanes){kiln_float4_min(a.x, b.x), kiln_float4_min(a.y, b.y), kiln_float4_min(a.z, b.z)};
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    return (Lanes){kiln_float4_max(a.x, b.x), kiln_float4_max(a.y, b.y), kiln_float4_max(a.z, b.z)};
}

static inline Lanes lanes_scale(Lanes v, Float4 factor) {
    return (Lanes){v.x * factor, v.y * factor, v.z * factor};
}

static inline Float4 lanes_dot(Lanes a, Lanes b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Lanes lanes_cross(Lanes a, Lanes b) {
    return (Lanes){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Keeps a divisor above zero. The mesh is scaled to a size of about one.
#define TINY 1e-30F

// From the origin to the segment that runs from `start` along `edge`.
static inline Float4 lanes_squared_segment_distance(Lanes start, Lanes edge) {
    const Float4 along = -lanes_dot(start, edge) / (lanes_dot(edge, edge) + TINY);
    const Lanes gap =
        lanes_add(start, lanes_scale(edge, kiln_float4_min(kiln_float4_max(along, (Float4){0}), float4_splat(1))));
    return lanes_dot(gap, gap);
}

// From the origin to a triangle, which may be degenerate.
static inline Float4 lanes_squared_triangle_distance(Lanes a, Lanes b, Lanes c) {
    const Lanes edges[] = {lanes_sub(b, a), lanes_sub(c, b), lanes_sub(a, c)};
    const Lanes normal = lanes_cross(edges[0], edges[1]);
    const Int4 is_inside = (lanes_dot(normal, lanes_cross(a, edges[0])) > TINY) &
                           (lanes_dot(normal, lanes_cross(b, edges[1])) > TINY) &
                           (lanes_dot(normal, lanes_cross(c, edges[2])) > TINY);
    const Float4 height = lanes_dot(normal, a);
    const Float4 to_edges = kiln_float4_min(
        kiln_float4_min(lanes_squared_segment_distance(a, edges[0]), lanes_squared_segment_distance(b, edges[1])),
        lanes_squared_segment_distance(c, edges[2]));
    return kiln_float4_select(is_inside, height * (height / (lanes_dot(normal, normal) + TINY)), to_edges);
}
