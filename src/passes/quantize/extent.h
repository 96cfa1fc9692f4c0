// The box of a triangle in its mesh's space, in floats: the loops over every triangle spend their time here.
#pragma once

#include "passes/quantize/plan.h"

// The fourth lanes stay 0, and let a loop over the lanes be one instruction.
typedef struct Extent {
    float low[4];
    float high[4];
} Extent;

static inline Extent kiln_triangle_extent(const QuantizePlan *plan, const uint32_t *points) {
    const float *a = kiln_point_position(plan, points[0]);
    const float *b = kiln_point_position(plan, points[1]);
    const float *c = kiln_point_position(plan, points[2]);
    Extent extent;
    for (size_t k = 0; k < 4; k++) {
        const float low = KILN_MIN(a[k], b[k]), high = KILN_MAX(a[k], b[k]);
        extent.low[k] = KILN_MIN(low, c[k]);
        extent.high[k] = KILN_MAX(high, c[k]);
    }
    return extent;
}

static inline Extent kiln_extents_join(Extent a, Extent b) {
    for (size_t k = 0; k < 4; k++) {
        a.low[k] = KILN_MIN(a.low[k], b.low[k]);
        a.high[k] = KILN_MAX(a.high[k], b.high[k]);
    }
    return a;
}

static inline bool kiln_extents_overlap(Extent a, Extent b) {
    int apart = 0;
    for (size_t k = 0; k < 4; k++) {
        apart |= (a.low[k] > b.high[k]) | (b.low[k] > a.high[k]);
    }
    return !apart;
}

// Its longest side.
static inline float kiln_extent_size(Extent extent) {
    const float x = extent.high[0] - extent.low[0], y = extent.high[1] - extent.low[1];
    const float z = extent.high[2] - extent.low[2], wider = KILN_MAX(x, y);
    return KILN_MAX(wider, z);
}
