// A mesh's triangle primitives as one surface, so that simplifying it opens no cracks between materials.
#pragma once

#include "base/vector.h"
#include "gltf/document.h"
#include "mesh/simplify.h"
#include "passes/skinning/poses.h"

// The vertices that a primitive's triangles use, which are consecutive in the surface.
typedef struct Patch {
    uint32_t first_vertex;
    Indices sources; // each one's number in the primitive
    bool is_faceted; // its normals are those of its faces, and so are made anew for each level
} Patch;

typedef struct Surface {
    const Document *document;
    const Mesh *mesh;
    Patch *patches; // one for each primitive
    uint32_t vertex_count;
    uint32_t *patch_of;
    float *positions;
    float *normals;      // zero where a primitive has none
    uint32_t *point_of;  // the first vertex at the same position
    uint32_t *island_of; // the first that differs at most in normal, tangent and colour
    uint32_t *next_kin;  // a ring of the distinct ones that differ only in normal and tangent
    // Beyond the patches' vertices come twins, which stand for the mirrored side of a fold in the UVs.
    uint32_t *original_of;
    Triangles triangles;
    Box bounds;
} Surface;

// Whether the primitive is part of the surface; the others go into every level as they are.
bool kiln_is_simplifiable(const Document *document, const Mesh *mesh, const Primitive *primitive);

// False when memory runs out.
bool kiln_surface_build(const Document *document, const Mesh *mesh, Arena *arena, Surface *surface);

// Copies up to `width` components of each patch's vertices to out[vertex * stride], where `accessor` is not KILN_NONE.
// Bad floats become zero. Check the arena afterwards.
void kiln_patch_gather(const Surface *surface, uint32_t patch, uint32_t accessor, float *out, size_t width,
                       size_t stride, Arena *arena);

// The stages of building it. Check the arena afterwards.
void kiln_surface_weld(Surface *surface, Arena *arena);
void kiln_surface_split_folds(Surface *surface, Arena *arena);
