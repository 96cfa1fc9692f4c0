// The point of a triangle that is closest to a given point.
#pragma once

#include "base/vector.h"

// Its barycentric weights, as x, y and z. At a corner they are exactly 1 and 0.
Vec3 kiln_closest_weights(const Vec3 corners[3], Vec3 point);

static inline Vec3 kiln_blend(const Vec3 corners[3], Vec3 weights) {
    return kiln_add(kiln_add(kiln_scale(corners[0], weights.x), kiln_scale(corners[1], weights.y)),
                    kiln_scale(corners[2], weights.z));
}

// The weights of a point on the edge from corner `edge` to the next.
static inline Vec3 kiln_weights_on_edge(size_t edge, double along) {
    double weights[3] = {0};
    weights[edge] = 1 - along;
    weights[(edge + 1) % 3] = along;
    return (Vec3){weights[0], weights[1], weights[2]};
}
