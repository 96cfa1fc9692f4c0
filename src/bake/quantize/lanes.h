// Four floats at a time, and boxes made of them: the loops over every vertex and triangle spend their time here.
#pragma once

#include "bake/quantize/plan.h"

#include <string.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Mask4 __attribute__((vector_size(16)));
typedef uint32_t Bits4 __attribute__((vector_size(16)));

// The fourth lanes are 0.
typedef struct Extent {
    Float4 low;
    Float4 high;
} Extent;

static inline Float4 kiln_float4(Vec3 v) {
    return (Float4){(float)v.x, (float)v.y, (float)v.z, 0};
}

static inline Float4 kiln_point_float4(const QuantizePlan *plan, uint32_t point) {
    Float4 position;
    memcpy(&position, kiln_point_position(plan, point), sizeof position);
    return position;
}

static inline Float4 kiln_magnitudes(Float4 v) {
    return (Float4)((Mask4)v & INT32_MAX);
}

static inline bool kiln_any_lane(Mask4 mask) {
    uint64_t halves[2];
    memcpy(halves, &mask, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

static inline Extent kiln_extents_join(Extent a, Extent b) {
#ifdef __SSE2__
    return (Extent){_mm_min_ps(a.low, b.low), _mm_max_ps(a.high, b.high)};
#else
    for (size_t k = 0; k < 4; k++) {
        a.low[k] = KILN_MIN(a.low[k], b.low[k]);
        a.high[k] = KILN_MAX(a.high[k], b.high[k]);
    }
    return a;
#endif
}

static inline Extent kiln_triangle_extent(const QuantizePlan *plan, const uint32_t *points) {
    const Float4 a = kiln_point_float4(plan, points[0]);
    const Float4 b = kiln_point_float4(plan, points[1]);
    const Float4 c = kiln_point_float4(plan, points[2]);
    return kiln_extents_join(kiln_extents_join((Extent){a, a}, (Extent){b, b}), (Extent){c, c});
}

static inline bool kiln_extents_overlap(Extent a, Extent b) {
    return !kiln_any_lane((a.low > b.high) | (b.low > a.high));
}

// Its longest side.
static inline float kiln_extent_size(Extent extent) {
    const Float4 sides = extent.high - extent.low;
    const float wider = KILN_MAX(sides[0], sides[1]);
    return KILN_MAX(wider, sides[2]);
}
