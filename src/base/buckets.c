// A counting sort, which is stable.
#include "base/buckets.h"

#include <assert.h>
#include <string.h>

Buckets kiln_buckets_create(Arena *arena, const uint32_t *keys, size_t count, uint32_t bucket_count) {
    // Counted two places up and filled one place up, so that the cursors end as the starts.
    uint32_t *starts = KILN_ZEROED(arena, uint32_t, (size_t)bucket_count + 2);
    uint32_t *members = KILN_ALLOC(arena, uint32_t, count);
    if (!starts || !members) {
        return (Buckets){0};
    }
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != KILN_NONE) {
            assert(keys[i] < bucket_count);
            starts[keys[i] + 2]++;
        }
    }
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        starts[bucket + 2] += starts[bucket + 1];
    }
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != KILN_NONE) {
            members[starts[keys[i] + 1]++] = (uint32_t)i;
        }
    }
    return (Buckets){starts, members};
}

uint32_t *kiln_unset_indices(Arena *arena, size_t count) {
    uint32_t *indices = KILN_ALLOC(arena, uint32_t, count);
    return indices ? memset(indices, 0xFF, count * sizeof *indices) : NULL;
}
