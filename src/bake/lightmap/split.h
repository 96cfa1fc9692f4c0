// Splits vertices along the seams of an atlas.
#pragma once

#include "atlas/atlas.h"
#include "gltf/objects.h"

// Some triangles over vertices that each have one UV.
typedef struct Split {
    Indices indices;
    Indices sources;      // the vertex that each one copies
    const uint32_t *keys; // and what gives it its UV
} Split;

// Makes a vertex for each distinct pair of a corner's vertex and key. Check the arena before use.
Split kiln_split_vertices(const uint32_t *indices, const uint32_t *keys, uint32_t index_count, Arena *arena);

// Each corner's point of the charts. A triangle without area takes one point of a chart that it touches, if there is
// one; KILN_NONE only if there are no charts at all. Check the arena before use.
const uint32_t *kiln_points_of_corners(const ChartSource *source, const Charts *charts, Arena *arena);

// Two floats for each vertex, where the keys are points. Check the arena before use.
float *kiln_split_uvs(const Split *split, const float *uvs_of_points, Arena *arena);
