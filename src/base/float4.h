// Four floats in a vector register.
#pragma once

#include "base/vector.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

// RGBA, or a vector and a spare lane.
typedef float Float4 __attribute__((vector_size(16)));
// Also the result of a comparison: all ones or all zeros in each lane.
typedef int32_t Int4 __attribute__((vector_size(16)));
typedef uint32_t Uint4 __attribute__((vector_size(16)));

static inline Float4 kiln_float4(Vec3 v) {
    return (Float4){(float)v.x, (float)v.y, (float)v.z, 0};
}

static inline float kiln_float4_dot(Float4 a, Float4 b) {
    const Float4 product = a * b;
    return product[0] + product[1] + product[2];
}

// Of the first three lanes.
static inline float kiln_float4_least(Float4 v) {
    return KILN_MIN(v[0], KILN_MIN(v[1], v[2]));
}

static inline float kiln_float4_largest(Float4 v) {
    return KILN_MAX(v[0], KILN_MAX(v[1], v[2]));
}

// Zero for what has no direction.
static inline Float4 kiln_float4_unit(Float4 v) {
    const float squared = kiln_float4_dot(v, v);
    return squared > 1e-30F && squared < INFINITY ? v * (1 / sqrtf(squared)) : (Float4){0};
}

static inline Float4 kiln_float4_select(Int4 mask, Float4 yes, Float4 no) {
    return (Float4)((mask & (Int4)yes) | (~mask & (Int4)no));
}

// Bit n is set when the mask holds in lane n.
static inline uint32_t kiln_lane_bits(Int4 mask) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((Float4)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

static inline bool kiln_any_lane(Int4 mask) {
    return kiln_lane_bits(mask) != 0;
}

static inline Float4 kiln_float4_min(Float4 a, Float4 b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return kiln_float4_select(a < b, a, b);
#endif
}

static inline Float4 kiln_float4_max(Float4 a, Float4 b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return kiln_float4_select(a > b, a, b);
#endif
}

// Clamps to the range from 0 to 1. NaN becomes 0.
static inline Float4 kiln_float4_saturate(Float4 v) {
    return kiln_float4_min(kiln_float4_max(v, (Float4){0}), (Float4){1, 1, 1, 1});
}
