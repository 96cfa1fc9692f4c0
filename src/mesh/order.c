#include "mesh/order.h"

#include "base/buckets.h"
#include "mesh/meshopt.h"
#include "mesh/meshopt_encode.h"

#include <string.h>

enum {
    CACHE_SIZE = 16
};

Numbering kiln_numbering_start(uint32_t vertex_count, Arena *arena) {
    return (Numbering){kiln_unset_indices(arena, vertex_count), KILN_ALLOC(arena, uint32_t, vertex_count), 0};
}

void kiln_numbering_apply(Numbering *numbering, uint32_t *corners, size_t corner_count) {
    uint32_t count = numbering->count;
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t *number = &numbering->new_of_old[corners[i]];
        if (*number == KILN_NONE) {
            numbering->old_of_new[count] = corners[i];
            *number = count++;
        }
        corners[i] = *number;
    }
    numbering->count = count;
}

void kiln_numbering_reset(Numbering *numbering) {
    while (numbering->count) {
        numbering->new_of_old[numbering->old_of_new[--numbering->count]] = KILN_NONE;
    }
}

size_t kiln_cache_misses(const uint32_t *corners, size_t corner_count, uint32_t vertex_count, Arena *scratch) {
    // The count of misses is the clock: a vertex is cached until CACHE_SIZE more have come in.
    uint32_t *expiry = KILN_ZEROED(scratch, uint32_t, vertex_count);
    uint32_t misses = 0;
    for (size_t i = 0; expiry && i < corner_count; i++) {
        const bool missed = expiry[corners[i]] <= misses;
        misses += missed;
        expiry[corners[i]] = missed ? misses + CACHE_SIZE : expiry[corners[i]];
    }
    return misses;
}

size_t kiln_order_for_size(uint32_t *corners, size_t corner_count, uint32_t vertex_count, Arena *scratch) {
    const uint32_t *before = KILN_COPY(scratch, uint32_t, corners, corner_count);
    if (before) {
        kiln_meshopt_order_for_size(corners, before, corner_count, vertex_count);
    }
    return kiln_cache_misses(corners, corner_count, vertex_count, scratch);
}

size_t kiln_order_for_cache(uint32_t *corners, size_t corner_count, uint32_t vertex_count, Arena *scratch) {
    const size_t before = kiln_cache_misses(corners, corner_count, vertex_count, scratch);
    // No order can do better than one miss for each vertex.
    uint32_t *ordered = before > vertex_count ? KILN_ALLOC(scratch, uint32_t, corner_count) : NULL;
    if (!ordered) {
        return before;
    }
    kiln_meshopt_order_for_cache(ordered, corners, corner_count, vertex_count);
    const size_t after = kiln_cache_misses(ordered, corner_count, vertex_count, scratch);
    if (after < before) {
        memcpy(corners, ordered, corner_count * sizeof *corners);
    }
    return KILN_MIN(before, after);
}
