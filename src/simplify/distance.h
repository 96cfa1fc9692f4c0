// The Hausdorff distance from triangles to a surface: how far the furthest of all their points is from it.
#pragma once

#include "simplify/tree.h"

// No point is further than the greatest distance found, times this, or than the second number.
#define DISTANCE_TOLERANCE 1.03F
#define SMALLEST_DISTANCE 2e-6F

typedef struct Gauge {
    const Tree *surface;
    float limit;    // for the distance with its tolerance
    float greatest; // so far, of the distances that are within the limit
    uint32_t guess;
} Gauge;

// Raises `greatest`. If some point of the triangle is past the limit, returns false and sets `*fault` to one.
bool kiln_gauge_triangle(Gauge *gauge, const Float4 corners[3], Float4 *fault);
bool kiln_gauge_point(Gauge *gauge, Float4 point);
// Whether a point is further than `distance`. Leaves `greatest` alone.
bool kiln_gauge_is_beyond(Gauge *gauge, Float4 point, float distance);

static inline float tolerated(float distance) {
    return KILN_MAX(distance * DISTANCE_TOLERANCE, SMALLEST_DISTANCE);
}
