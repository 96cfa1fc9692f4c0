// A mesh's triangle primitives as one surface, so that simplifying it opens no cracks between materials.
#pragma once

#include "base/vector.h"
#include "gltf/document.h"
#include "query/skinning/poses.h"
#include "query/soup.h"
#include "simplify/simplify.h"

typedef struct LodSurface {
    Soup soup;
    bool *is_faceted;     // for each patch: its normals are those of its faces, and so are made anew for each level
    bool ignores_normals; // they only repeat what the positions say, so a level's corners choose among them afterwards
    uint32_t vertex_count;
    uint32_t *patch_of;
    float *positions;
    float *normals;         // zero where a primitive has none
    uint32_t *point_of;     // the first vertex at the same position, in every pose and morph target
    bool *is_locked;        // for each of the soup's vertices; NULL when none is
    uint32_t *island_of;    // the first that differs at most in normal, tangent and colour
    uint32_t *next_variant; // a ring of the distinct vertices that differ only in normal and tangent
    // Beyond the patches' vertices come twins, which stand for the mirrored side of a fold in the UVs.
    uint32_t *original_of;
    Triangles triangles;
    Box bounds;
} LodSurface;

// Whether a stream of the attributes or of a morph target says where a vertex is.
bool kiln_places_vertices(const char *attribute);

// False when memory runs out.
bool kiln_surface_build(const Document *document, const Mesh *mesh, VertexUse use, Arena *arena, LodSurface *surface);
