// Triangle and vertex order.
#pragma once

#include "base/arena.h"

// Numbers vertices in the order in which indices first use them.
typedef struct Numbering {
    uint32_t *new_of_old; // KILN_NONE until used
    uint32_t *old_of_new;
    uint32_t count;
} Numbering;

// Check the arena before use.
Numbering kiln_numbering_start(uint32_t vertex_count, Arena *arena);
// Rewrites the indices.
void kiln_numbering_apply(Numbering *numbering, uint32_t *indices, size_t index_count);
// Forgets all numbers, in time proportional to how many were given.
void kiln_numbering_reset(Numbering *numbering);

// How many vertices a first-in, first-out cache of 16 would have to transform. Divided by the triangles, it is the
// average cache miss ratio (ACMR). Leaves `scratch` marked as failed when memory runs out.
size_t kiln_cache_misses(const uint32_t *indices, size_t index_count, uint32_t vertex_count, Arena *scratch);

// Both of these take the misses `before`, and return those after.

// Reorders the triangles to pack small, unless they already do, at the price of a few more misses.
// `was_compressed` is whether they come from a meshopt stream.
size_t kiln_order_for_size(uint32_t *indices, size_t index_count, uint32_t vertex_count, size_t before,
                           bool was_compressed, Arena *scratch);

// Reorders the triangles for the vertex cache, unless they are as good already.
size_t kiln_order_for_cache(uint32_t *indices, size_t index_count, uint32_t vertex_count, size_t before,
                            Arena *scratch);
