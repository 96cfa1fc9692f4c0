// Indices grouped by a small integer key, in linear time.
#pragma once

#include "base/arena.h"

// The members of bucket b are members[starts[b]] up to members[starts[b + 1]], in ascending order.
typedef struct Buckets {
    const uint32_t *starts;
    const uint32_t *members;
} Buckets;

// An index whose key is KILN_NONE goes nowhere. Check the arena before use.
Buckets kiln_buckets_create(Arena *arena, const uint32_t *keys, size_t count, uint32_t bucket_count);

static inline uint32_t kiln_bucket_size(const Buckets *buckets, uint32_t bucket) {
    return buckets->starts[bucket + 1] - buckets->starts[bucket];
}

static inline const uint32_t *kiln_bucket(const Buckets *buckets, uint32_t bucket) {
    return buckets->members + buckets->starts[bucket];
}

// An array of KILN_NONE. Check the arena before use.
uint32_t *kiln_unset_indices(Arena *arena, size_t count);
