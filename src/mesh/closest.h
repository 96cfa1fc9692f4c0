// The point of a triangle that is closest to a given point.
#pragma once

#include "base/vector.h"

// Its barycentric weights, as x, y and z. At a corner they are exactly 1 and 0.
Vec3 kiln_closest_weights(const Vec3 corners[3], Vec3 point);

static inline Vec3 kiln_blend(const Vec3 corners[3], Vec3 weights) {
    return kiln_add(kiln_add(kiln_scale(corners[0], weights.x), kiln_scale(corners[1], weights.y)),
                    kiln_scale(corners[2], weights.z));
}
