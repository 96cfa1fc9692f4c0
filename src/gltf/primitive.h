// What a primitive draws, and the one operation that rebuilds its vertices.
#pragma once

#include "gltf/accessor.h"

static inline bool kiln_draws_triangles(const Primitive *primitive) {
    return primitive->mode >= MODE_TRIANGLES;
}

uint32_t kiln_vertex_count(const Document *document, const Primitive *primitive);
// Its indices, or its vertices when it has none.
uint32_t kiln_element_count(const Document *document, const Primitive *primitive);
// Zero for points and lines.
uint32_t kiln_triangle_count(const Document *document, const Primitive *primitive);
size_t kiln_mesh_triangle_count(const Document *document, const Mesh *mesh);

// The vertices in the order drawn, with strips and fans as triangle lists. A copy; check the arena before use.
Indices kiln_primitive_indices(const Document *document, const Primitive *primitive, Arena *arena);

// A primitive's streams are its attributes, then those of each morph target.
uint32_t kiln_stream_count(const Primitive *primitive);
// Writes kiln_stream_count() accessor indices.
void kiln_list_streams(const Primitive *primitive, uint32_t *accessors);
void kiln_set_streams(Primitive *primitive, const uint32_t *accessors);

// New accessors for some streams, in which vertex i is the old vertex table[i]. Check the arena before use.
Accessor *kiln_remap_vertices(const Document *document, Indices streams, const uint32_t *table, uint32_t count,
                              Arena *arena);
