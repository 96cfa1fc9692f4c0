// A mesh's triangle primitives as one list of triangles, over only the vertices that they use.
#pragma once

#include "gltf/document.h"
#include "mesh/triangles.h"

// A primitive's vertices and triangles, which are consecutive in the soup.
typedef struct SoupPatch {
    uint32_t first_vertex;
    Indices sources; // each vertex's number in the primitive; none if the primitive is left out
    uint32_t first_triangle;
    uint32_t triangle_count;
} SoupPatch;

typedef struct Soup {
    const Document *document;
    const Mesh *mesh;
    SoupPatch *patches; // one for each primitive
    uint32_t vertex_count;
    Triangles triangles;
} Soup;

// Whether a primitive has triangles that a pass may change. The others are left out.
bool kiln_is_workable(const Document *document, const Mesh *mesh, const Primitive *primitive);
size_t kiln_workable_triangles(const Document *document, const Mesh *mesh);

// Check the arena after each of these.
Soup kiln_soup_build(const Document *document, const Mesh *mesh, Arena *arena);
// Copies up to `width` components of a patch's vertices to out[vertex * stride], unless `accessor` is KILN_NONE. Bad
// floats become zero.
void kiln_patch_gather(const Soup *soup, uint32_t patch, uint32_t accessor, float *out, size_t width, size_t stride,
                       Arena *arena);
// The same for an attribute of all patches, into a new array that is zero where one lacks it.
float *kiln_soup_gather(const Soup *soup, const char *attribute, size_t width, Arena *arena);
