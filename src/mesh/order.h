// Triangle and vertex order.
#pragma once

#include "base/arena.h"
#include "base/pool.h"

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

typedef enum OrderGoal {
    ORDER_FOR_CACHE,
    ORDER_FOR_SIZE,       // to pack small, at the price of a few more misses
    ORDER_FOR_SIZE_AGAIN, // the same, for triangles that come from a meshopt stream
} OrderGoal;

// Its vertices are numbered by first use.
typedef struct TriangleList {
    uint32_t *indices;
    size_t index_count;
    uint32_t vertex_count;
    size_t misses;
} TriangleList;

// Reorders the triangles, unless they are as good already, and returns their misses. With `positions`, which only a
// list that kiln_needs_blocks may have, the work is spread over the pool. Check the arena afterwards.
size_t kiln_order_triangles(TriangleList list, OrderGoal goal, const float *positions, Pool *pool, Arena *scratch);
