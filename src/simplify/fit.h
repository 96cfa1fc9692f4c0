// Moves the vertices that are left to where the faces fit the original best.
#pragma once

#include "simplify/mesh.h"

typedef struct Fit {
    Float4 *positions; // for each point
    Float4 *values;    // as the mesh's
} Fit;

// `original` is over points, and has a wedge for each corner. Raises the points' bounds by how far they moved. Check
// the arena before use.
Fit kiln_fit(const CollapseMesh *mesh, Triangles original, const uint32_t *original_wedges, Arena *arena);
