// Decodes meshopt streams, and orders triangles for the vertex cache. Only this and meshopt_encode.c call
// meshoptimizer.
#pragma once

#include "base/arena.h"
#include "mesh/meshopt_filter.h"

// Returns what is wrong with the stream, or NULL; then check the arena.
// `filtered`, unless NULL, receives the elements of a filtered stream as they were before the filter was undone.
const char *kiln_meshopt_decode(const MeshoptStream *stream, Arena *arena, const uint8_t **decoded,
                                const uint8_t **filtered);

void kiln_meshopt_order_for_cache(uint32_t *ordered, const uint32_t *indices, size_t index_count,
                                  uint32_t vertex_count);
