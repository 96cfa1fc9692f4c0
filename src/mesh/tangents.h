// Tangent spaces that agree with MikkTSpace: Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008.
#pragma once

#include "base/arena.h"

typedef struct TangentMesh {
    const float *positions;
    const float *normals;
    const float *uvs; // as in glTF, with v running down the image
    uint32_t vertex_count;
    const uint32_t *indices;
    uint32_t index_count;
} TangentMesh;

// Four floats for each corner, as glTF's TANGENT has them. Where the UVs give no direction, a corner takes that of
// another at its vertex, or else any that is perpendicular to its normal. NULL when memory runs out.
float *kiln_corner_tangents(const TangentMesh *mesh, Arena *arena);

// Vertices that each have one value.
typedef struct VertexSplit {
    uint32_t count;
    uint32_t *sources; // the old vertex of each; the old ones come first, in their places
    float *values;     // zeros for a vertex that no corner uses
} VertexSplit;

// Gives each vertex the `width` floats of its corners. Where those differ it is copied, and `indices` is changed to
// suit. Check the arena before use.
VertexSplit kiln_split_by_value(uint32_t *indices, uint32_t index_count, uint32_t vertex_count, const float *values,
                                size_t width, Arena *arena);
