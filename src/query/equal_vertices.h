// Welding over accessors.
#pragma once

#include "gltf/document.h"

// For each vertex, the first that equals it bit for bit in all of `streams`. NULL when memory runs out.
uint32_t *kiln_find_equal_vertices(const Document *document, Indices streams, uint32_t vertex_count, Arena *arena);
