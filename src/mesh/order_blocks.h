// Cuts a long triangle list into compact blocks, which can be ordered side by side.
#pragma once

#include "base/buckets.h"

typedef struct TriangleBlocks {
    Buckets triangles; // of each block
    uint32_t count;
    uint32_t *sample; // the triangles of small patches all over the surface
    uint32_t sample_count;
} TriangleBlocks;

// Whether a list is long enough to make more than one block.
bool kiln_needs_blocks(size_t index_count);

// A triangle's block depends on the positions alone, and not on the order of triangles, corners or vertices. Blocks and
// the sample keep the order of the list. Check the arena before use.
TriangleBlocks kiln_triangle_blocks(const uint32_t *indices, size_t index_count, const float *positions,
                                    uint32_t vertex_count, Arena *arena);
