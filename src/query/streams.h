// Accessors as the floats and matrices that algorithms take, and facts about them.
#pragma once

#include "base/vector.h"
#include "gltf/document.h"

// `width` finite floats for each element: a missing component is 1, and one that is not finite is 0. NULL for
// KILN_NONE, or when memory runs out, which marks the arena.
const float *kiln_stream_read(const Document *document, uint32_t accessor, size_t width, Arena *arena);

// The box round the values of POSITION; empty without any. Check the arena afterwards.
Box kiln_position_bounds(const Document *document, Attributes attributes, Arena *scratch);

// Of all meshes together.
size_t kiln_primitive_count(const Document *document);
// Whether an attribute has a format that only KHR_mesh_quantization allows.
bool kiln_needs_quantization(const Document *document);

// One for each joint; the identity where the file has none. Check the arena before use.
const Matrix *kiln_inverse_binds(const Document *document, const Skin *skin, Arena *arena);

// For each vertex, the first that equals it bit for bit in all of `streams`. NULL when memory runs out.
uint32_t *kiln_find_equal_vertices(const Document *document, Indices streams, uint32_t vertex_count, Arena *arena);
