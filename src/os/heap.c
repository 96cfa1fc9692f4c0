#include "os/heap.h"

#include <kiln/kiln.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Zero is the C library's.
static kiln_allocator custom;

kiln_status kiln_set_allocator(const kiln_allocator *allocator) {
    if (allocator && !(allocator->allocate && allocator->reallocate && allocator->release)) {
        return KILN_BAD_USAGE;
    }
    custom = allocator ? *allocator : (kiln_allocator){0};
    return KILN_OK;
}

static void *set_errno_if_refused(void *memory) {
    if (!memory) {
        errno = ENOMEM;
    }
    return memory;
}

void *kiln_heap_alloc(size_t size) {
    size = KILN_MAX(size, 1);
    return custom.allocate ? set_errno_if_refused(custom.allocate(custom.user, size)) : malloc(size);
}

void *kiln_heap_zeroed(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        return NULL;
    }
    if (!custom.allocate) {
        return calloc(KILN_MAX(bytes, 1), 1); // which need not touch fresh pages
    }
    void *memory = kiln_heap_alloc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *kiln_heap_realloc(void *memory, size_t size) {
    if (!memory) {
        return kiln_heap_alloc(size);
    }
    size = KILN_MAX(size, 1);
    return custom.reallocate ? set_errno_if_refused(custom.reallocate(custom.user, memory, size))
                             : realloc(memory, size);
}

void kiln_heap_free(void *memory) {
    if (!custom.release) {
        free(memory);
    } else if (memory) {
        custom.release(custom.user, memory);
    }
}

void kiln_libc_free(void *memory) {
    free(memory);
}

bool kiln_errno_is_out_of_memory(void) {
    return errno == ENOMEM;
}
