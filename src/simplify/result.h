// The faces that are left, as plain triangles.
#pragma once

#include "simplify/mesh.h"
#include "simplify/tree.h"

typedef struct Result {
    Tree tree;             // over points
    uint32_t *wedges;      // for each corner
    uint32_t *faces;       // for each triangle
    uint32_t *first_faces; // as the mesh's, but counting triangles
} Result;

// Check the arena before use.
Result kiln_result_take(const CollapseMesh *mesh, Arena *arena);
// Fills the triangles and anchors, which have room.
void kiln_result_name_vertices(const CollapseMesh *mesh, const Result *result, const Simplified *simplified);
