// A mesh's triangle primitives as one welded surface, so that simplifying it opens no cracks between materials.
#pragma once

#include "gltf/document.h"
#include "mesh/meshopt.h"

typedef struct Surface {
    const Document *document;
    const Mesh *mesh;
    uint32_t vertex_count;
    uint32_t *primitive_of; // for each vertex
    uint32_t *source_of;    // its number in that primitive
    uint32_t *first_vertex; // for each primitive, and one past the last
    float *positions;
    Indices corners;
    SimplifyInput input;
    double size; // the longest side of the bounds
} Surface;

// Whether the primitive is part of the surface; the others go into every level as they are.
bool kiln_is_simplifiable(const Document *document, const Mesh *mesh, const Primitive *primitive);

// False when memory runs out.
bool kiln_surface_build(const Document *document, const Mesh *mesh, Arena *arena, Surface *surface);
