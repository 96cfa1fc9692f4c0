// What projection looks things up in.
#pragma once

#include "atlas/project.h"

struct Projector {
    LitSurface surface;
    TriangleIndex *index;
    uint32_t side;          // of `lit_by`: the atlas's, unless that is very large
    const uint32_t *lit_by; // for each texel, the triangle over its centre, or KILN_NONE
    const uint32_t *slots;  // a hash table of the first corner at each position
    size_t slot_mask;
    const uint32_t *next_corner; // at the same position, with other UVs
    double uv_length;            // the distance on the surface that one unit of UV spans
    double tolerance;            // how far from a point its light may have been computed before that shows
};

static inline void kiln_load_corners(const float *floats, Vec3 corners[3]) {
    for (size_t c = 0; c < 3; c++) {
        corners[c] = kiln_vec3_load(floats + c * 3);
    }
}

// UVs are points whose z is 0.
static inline void kiln_load_uvs(const float *floats, Vec3 uvs[3]) {
    for (size_t c = 0; c < 3; c++) {
        uvs[c] = (Vec3){floats[c * 2], floats[c * 2 + 1], 0};
    }
}

static inline Vec3 kiln_span_normal(const Vec3 corners[3]) {
    return kiln_cross(kiln_sub(corners[1], corners[0]), kiln_sub(corners[2], corners[0]));
}

// The first of level 0's corners at exactly this position, or KILN_NONE.
uint32_t kiln_projector_corner_at(const Projector *projector, const float position[3]);

// How far from `point` the light was computed that is read at `uv`, by the best of the texels around it. Light from
// the side opposite to `normal` counts as far. Infinite if none is lit.
double kiln_projector_misreading(const Projector *projector, Vec3 uv, Vec3 point, Vec3 normal);
