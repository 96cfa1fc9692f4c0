// The library's heap: the C library's, or the one given to kiln_set_allocator.
#pragma once

#include "os/common.h"

// As malloc, calloc, realloc and free, except that NULL always means failure: a size of zero gives a valid pointer.
__attribute__((malloc, alloc_size(1))) void *kiln_heap_alloc(size_t size);
__attribute__((malloc, alloc_size(1, 2))) void *kiln_heap_zeroed(size_t count, size_t size);
__attribute__((alloc_size(2))) void *kiln_heap_realloc(void *memory, size_t size);
void kiln_heap_free(void *memory);

// Frees what a dependency has allocated with the C library's malloc.
void kiln_libc_free(void *memory);
// Whether errno says that the C library's malloc has failed, for a dependency that does not say so itself.
bool kiln_errno_is_out_of_memory(void);
