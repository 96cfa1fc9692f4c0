// Encodes meshopt streams, in the formats that EXT_meshopt_compression allows.
#pragma once

#include "mesh/meshopt_filter.h"

// A MeshoptEncoder. In MESHOPT_TRIANGLES, a triangle may come back starting at another of its corners.
Bytes kiln_meshopt_encode(const MeshoptStream *stream, Arena *arena);

// A strip-like order, which packs smaller than the best one for the vertex cache.
void kiln_meshopt_order_for_size(uint32_t *ordered, const uint32_t *indices, size_t index_count, uint32_t vertex_count);

// From `count` unit quaternions, gives their filtered form of 4 to 16 bits, and the normalised shorts that it decodes
// to. A quaternion may come back negated.
void kiln_meshopt_filter_rotations(const float *rotations, size_t count, uint32_t bits, int16_t *filtered,
                                   int16_t *decoded);
