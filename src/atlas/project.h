// Gives a triangle of a lower level the lightmap UVs of level 0, and measures how much of it reads distant light.
#pragma once

#include "base/arena.h"
#include "ray/index.h"

// Level 0's triangles, laid out in one atlas.
typedef struct LitSurface {
    uint32_t triangle_count;
    const float *corners; // nine floats for each triangle
    const float *uvs;     // six; they wind anticlockwise
    const uint32_t *charts;
    const uint32_t *groups; // a triangle is projected only onto those of its group
    uint32_t atlas_size;
} LitSurface;

typedef struct Projector Projector;

// Borrows the surface's arrays. NULL when memory runs out; destroy it before the arena is freed.
Projector *kiln_projector_create(const Tracer *tracer, const LitSurface *surface, Arena *arena);
void kiln_projector_destroy(Projector *projector);

// How far from a point its light may have been computed before that shows. A point that reads light from further
// away, or a texel that nothing lights, *strays*.
double kiln_projector_tolerance(const Projector *projector);

// How the triangles of one level are projected.
typedef struct LevelView {
    const Projector *projector;
    uint32_t group;
    bool is_reversed;   // their fronts wind the other way than level 0's
    double sample_area; // the most that one sample of the measure stands for, down to a texel
} LevelView;

typedef struct Projection {
    Vec3 uvs[3]; // z is 0
    double stray_area;
} Projection;

// `known_uvs` are three to try first, or NULL.
Projection kiln_project_triangle(const LevelView *view, const Vec3 corners[3], const Vec3 *known_uvs);
// The chart that suits one point of a triangle. KILN_NONE if the group has none.
uint32_t kiln_closest_chart(const LevelView *view, const Vec3 corners[3], Vec3 weights);
