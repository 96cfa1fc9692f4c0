// Hashes are XXH3. The set uses open addressing with linear probing, and is at most two thirds full.
#include "base/hash.h"

#include <string.h>

#include <assert.h>
#include <xxhash.h>

typedef struct IndexSlot {
    uint32_t index_plus_one; // zero is an empty slot
    uint32_t hash_high;
} IndexSlot;

uint64_t kiln_hash(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

IndexSet kiln_index_set_create(Arena *arena, size_t capacity) {
    size_t size = 4;
    while (size < capacity + capacity / 2 + 1) {
        size *= 2;
    }
    return (IndexSet){KILN_ZEROED(arena, IndexSlot, size), size - 1};
}

uint32_t kiln_index_set_intern(IndexSet *set, uint32_t index, uint64_t hash, IndexEqual *equal, const void *context) {
    assert(index != KILN_NONE);
    const uint32_t hash_high = (uint32_t)(hash >> 32);
    for (size_t at = hash & set->mask;; at = (at + 1) & set->mask) {
        IndexSlot *slot = &set->slots[at];
        if (!slot->index_plus_one) {
            *slot = (IndexSlot){index + 1, hash_high};
            return index;
        }
        if (slot->hash_high == hash_high && equal(context, slot->index_plus_one - 1, index)) {
            return slot->index_plus_one - 1;
        }
    }
}

Digest kiln_digest(const void *bytes, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Digest){hash.low64, hash.high64};
}

typedef struct Items {
    const uint8_t *bytes;
    size_t size;
} Items;

static bool same_item(const void *context, uint32_t a, uint32_t b) {
    const Items *items = context;
    return memcmp(items->bytes + a * items->size, items->bytes + b * items->size, items->size) == 0;
}

uint32_t kiln_intern_item(IndexSet *set, const void *items, size_t size, uint32_t index) {
    const Items all = {items, size};
    return kiln_index_set_intern(set, index, kiln_hash(all.bytes + index * size, size, 0), same_item, &all);
}
