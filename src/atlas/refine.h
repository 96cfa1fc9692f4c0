// Gives a lower level the lightmap UVs of level 0, and cuts the triangles that no one chart can serve.
#pragma once

#include "atlas/project.h"
#include "base/pool.h"

// Cutting goes on until no more than this fraction of a level's area strays.
#define KILN_STRAY_GOAL 0.002

typedef struct LevelSurface {
    uint32_t triangle_count;
    const float *corners;    // nine floats for each triangle, in the projector's space
    const uint32_t *indices; // three
    const float *positions;  // of the vertices, in any space; those that are equal must stay joined
    uint32_t vertex_count;
    uint32_t group;
    bool is_reversed;       // its fronts wind the other way than level 0's
    uint32_t max_triangles; // no cut takes the level beyond this
} LevelSurface;

// The triangles that take the level's place, in the order of those that they come from.
typedef struct RefinedLevel {
    uint32_t triangle_count;
    const float *uvs; // six floats for each triangle
    // Both are NULL if nothing was cut. A point on an edge has the same two weights in each triangle at that edge.
    const uint32_t *origins; // the level's triangle that each lies in
    const float *weights;    // nine floats: each corner's barycentric weights there
    double stray_fraction;
} RefinedLevel;

// Check the arena before use.
RefinedLevel kiln_refine_level(Pool *pool, const Projector *projector, const LevelSurface *level, Arena *arena);
