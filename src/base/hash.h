// Content hashes, and a table for finding equal things by them.
#pragma once

#include "base/arena.h"

uint64_t kiln_hash(const void *bytes, size_t size, uint64_t seed);

// Wide enough to stand for the bytes themselves.
typedef struct Digest {
    uint64_t low;
    uint64_t high;
} Digest;

Digest kiln_digest(const void *bytes, size_t size);

// A set of indices into the caller's own array, of fixed capacity.
typedef struct IndexSet {
    struct IndexSlot *slots;
    size_t mask;
} IndexSet;

typedef bool IndexEqual(const void *context, uint32_t a, uint32_t b);

// Check the arena before use.
IndexSet kiln_index_set_create(Arena *arena, size_t capacity);

// Returns the first index added that is equal to `index`; if there is none, adds `index` and returns it.
uint32_t kiln_index_set_intern(IndexSet *set, uint32_t index, uint64_t hash, IndexEqual *equal, const void *context);

// The same for items of `size` bytes without padding, which are equal when their bytes are.
uint32_t kiln_intern_item(IndexSet *set, const void *items, size_t size, uint32_t index);
