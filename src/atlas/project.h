// Gives a lower level of detail the lightmap UVs of level 0.
#pragma once

#include "base/arena.h"
#include "base/pool.h"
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

// Writes six floats for each triangle, all within one chart.
void kiln_project(Pool *pool, const Projector *projector, uint32_t group, const float *corners, uint32_t triangle_count,
                  float *uvs);
