// Growable arrays on the heap. Zero is an empty array; kiln_heap_free(array.items) releases it.
#pragma once

#include "base/common.h"

#define KILN_ARRAY(Type)                                                                                               \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count;                                                                                                \
        uint32_t capacity;                                                                                             \
    }

// `items` is the address of the array's pointer. On failure the array is unchanged.
bool kiln_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size);

// Makes room for `extra` more items, which KILN_APPEND can then add without failing.
#define KILN_RESERVE(array, extra)                                                                                     \
    ((size_t)(array).count + (extra) <= (array).capacity ||                                                            \
     kiln_array_grow(&(array).items, &(array).capacity, (size_t)(array).count + (extra), sizeof *(array).items))

// Adds to a reserved array and gives the item's index.
#define KILN_APPEND(array, ...) ((array).items[(array).count] = (__VA_ARGS__), (array).count++)

// Reserves and appends; false when memory runs out.
#define KILN_PUSH(array, ...) (KILN_RESERVE(array, 1) && (KILN_APPEND(array, __VA_ARGS__), true))
