// meshoptimizer makes the orders. A new one is taken only if it is clearly better, so that ordering twice changes
// nothing.
#include "mesh/order.h"

#include "base/buckets.h"
#include "mesh/meshopt.h"
#include "mesh/meshopt_encode.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    CACHE_SIZE = 16,
    TRIANGLES_IN_CACHE = 64, // more than can share that many vertices in a surface
};

Numbering kiln_numbering_start(uint32_t vertex_count, Arena *arena) {
    return (Numbering){kiln_unset_indices(arena, vertex_count), KILN_ALLOC(arena, uint32_t, (size_t)vertex_count + 1),
                       0};
}

// No branch could predict which vertices are new, so each is written to the next free place, and one is spare.
void kiln_numbering_apply(Numbering *numbering, uint32_t *indices, size_t index_count) {
    uint32_t count = numbering->count;
    for (size_t i = 0; i < index_count; i++) {
        const uint32_t old = indices[i];
        const uint32_t known = numbering->new_of_old[old];
        numbering->old_of_new[count] = old;
        indices[i] = numbering->new_of_old[old] = KILN_MIN(known, count);
        count += known == KILN_NONE;
    }
    numbering->count = count;
}

void kiln_numbering_reset(Numbering *numbering) {
    while (numbering->count) {
        numbering->new_of_old[numbering->old_of_new[--numbering->count]] = KILN_NONE;
    }
}

size_t kiln_cache_misses(const uint32_t *indices, size_t index_count, uint32_t vertex_count, Arena *scratch) {
    // The count of misses is the clock: a vertex is cached until CACHE_SIZE more have come in.
    uint32_t *expiry = KILN_ZEROED(scratch, uint32_t, vertex_count);
    uint32_t misses = 0;
    for (size_t i = 0; expiry && i < index_count; i++) {
        const uint32_t own = expiry[indices[i]];
        const uint32_t missed = own <= misses;
        misses += missed;
        expiry[indices[i]] = own + missed * (misses + CACHE_SIZE - own); // a branch here would be a guess
    }
    return misses;
}

// The triangles that share no edge with the one before.
static size_t count_strips(const uint32_t *indices, size_t index_count) {
    size_t strips = 0;
    for (size_t i = 3; i < index_count; i += 3) {
        const uint32_t *last = indices + i - 3;
        uint32_t shared = 0;
        for (size_t k = 0; k < 3; k++) {
            shared += (uint32_t)(indices[i + k] == last[0]) | (uint32_t)(indices[i + k] == last[1]) |
                      (uint32_t)(indices[i + k] == last[2]);
        }
        strips += shared < 2;
    }
    return strips;
}

// Whether the order leaves a place only when no triangle there remains, as every order that an optimiser makes does.
static bool is_greedy(const uint32_t *indices, size_t index_count, uint32_t vertex_count, Arena *scratch) {
    uint32_t *last_use = KILN_ALLOC(scratch, uint32_t, vertex_count);
    uint32_t *expiry = KILN_ZEROED(scratch, uint32_t, vertex_count);
    if (scratch->failed) {
        return false;
    }
    for (size_t i = 0; i < index_count; i++) {
        last_use[indices[i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < index_count; i += 3) {
        const uint32_t *own = indices + i;
        const bool jumps = i && KILN_MAX(KILN_MAX(expiry[own[0]], expiry[own[1]]), expiry[own[2]]) <= i;
        if (jumps && (last_use[own[-1]] >= i || last_use[own[-2]] >= i || last_use[own[-3]] >= i)) {
            return false;
        }
        expiry[own[0]] = expiry[own[1]] = expiry[own[2]] = (uint32_t)i + TRIANGLES_IN_CACHE * 3;
    }
    return true;
}

// Reordering an ordered mesh breaks ties differently. This bounds how much that changes a count of misses or strips.
static size_t noise_of(size_t index_count) {
    const size_t triangle_count = index_count / 3;
    return triangle_count / 32 + (size_t)(2 * sqrt((double)triangle_count));
}

size_t kiln_order_for_size(uint32_t *indices, size_t index_count, uint32_t vertex_count, size_t before,
                           bool was_compressed, Arena *scratch) {
    assert(index_count % 3 == 0);
    uint32_t *ordered = KILN_ALLOC(scratch, uint32_t, index_count);
    if (!ordered) {
        return before;
    }
    kiln_meshopt_order_for_size(ordered, indices, index_count, vertex_count);
    const size_t after = kiln_cache_misses(ordered, index_count, vertex_count, scratch);
    // Compression starts triangles at other corners, so an order that only just stayed needs more room the next time.
    const size_t slack = noise_of(index_count) * (was_compressed ? 3 : 1);
    if (before <= after + slack && count_strips(indices, index_count) <= count_strips(ordered, index_count) + slack &&
        is_greedy(indices, index_count, vertex_count, scratch)) {
        return before;
    }
    memcpy(indices, ordered, index_count * sizeof *indices);
    return after;
}

size_t kiln_order_for_cache(uint32_t *indices, size_t index_count, uint32_t vertex_count, size_t before,
                            Arena *scratch) {
    assert(index_count % 3 == 0);
    // No order can do better than one miss for each vertex.
    uint32_t *ordered = before > vertex_count ? KILN_ALLOC(scratch, uint32_t, index_count) : NULL;
    if (!ordered) {
        return before;
    }
    kiln_meshopt_order_for_cache(ordered, indices, index_count, vertex_count);
    const size_t after = kiln_cache_misses(ordered, index_count, vertex_count, scratch);
    if (before <= after ||
        (before <= after + noise_of(index_count) && is_greedy(indices, index_count, vertex_count, scratch))) {
        return before;
    }
    memcpy(indices, ordered, index_count * sizeof *indices);
    return after;
}
