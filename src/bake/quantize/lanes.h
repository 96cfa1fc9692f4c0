// Four floats at a time, and boxes made of them: the loops over every vertex and triangle spend their time here.
#pragma once

#include "bake/quantize/plan.h"
#include "base/float4.h"

#include <string.h>

// The fourth lanes are 0.
typedef struct Extent {
    Float4 low;
    Float4 high;
} Extent;

static inline Float4 kiln_point_float4(const QuantizePlan *plan, uint32_t point) {
    Float4 position;
    memcpy(&position, kiln_point_position(plan, point), sizeof position);
    return position;
}

static inline Float4 kiln_magnitudes(Float4 v) {
    return (Float4)((Int4)v & INT32_MAX);
}

static inline Extent kiln_extents_join(Extent a, Extent b) {
    return (Extent){kiln_float4_min(a.low, b.low), kiln_float4_max(a.high, b.high)};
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
