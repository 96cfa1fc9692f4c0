// Disjoint sets over an array of parents. A set's root is its lowest member, so results do not depend on join order.
#pragma once

#include "base/arena.h"

// Each index alone. Check the arena before use.
static inline uint32_t *kiln_sets_create(Arena *arena, size_t count) {
    uint32_t *parents = KILN_ALLOC(arena, uint32_t, count);
    for (size_t i = 0; parents && i < count; i++) {
        parents[i] = (uint32_t)i;
    }
    return parents;
}

static inline uint32_t kiln_sets_find(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

// Returns the root of the joined set.
static inline uint32_t kiln_sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = kiln_sets_find(parents, a);
    b = kiln_sets_find(parents, b);
    parents[KILN_MAX(a, b)] = KILN_MIN(a, b);
    return KILN_MIN(a, b);
}
