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

// The triangles that share no edge with the one before.
static size_t count_strips(const uint32_t *corners, size_t corner_count) {
    size_t strips = 0;
    for (size_t i = 3; i < corner_count; i += 3) {
        const uint32_t *last = corners + i - 3;
        uint32_t shared = 0;
        for (size_t k = 0; k < 3; k++) {
            shared += (uint32_t)(corners[i + k] == last[0]) | (uint32_t)(corners[i + k] == last[1]) |
                      (uint32_t)(corners[i + k] == last[2]);
        }
        strips += shared < 2;
    }
    return strips;
}

size_t kiln_order_for_size(uint32_t *corners, size_t corner_count, uint32_t vertex_count, Arena *scratch) {
    const size_t before = kiln_cache_misses(corners, corner_count, vertex_count, scratch);
    uint32_t *ordered = KILN_ALLOC(scratch, uint32_t, corner_count);
    if (!ordered) {
        return before;
    }
    kiln_meshopt_order_for_size(ordered, corners, corner_count, vertex_count);
    const size_t after = kiln_cache_misses(ordered, corner_count, vertex_count, scratch);
    // Ordering never settles by itself, so an order that is about as good on both counts stays.
    const size_t slack = corner_count / 3 / 32;
    if (before <= after + slack && count_strips(corners, corner_count) <= count_strips(ordered, corner_count) + slack) {
        return before;
    }
    memcpy(corners, ordered, corner_count * sizeof *corners);
    return after;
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
