#include "os/heap.h"

#include <kiln/kiln.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

// A large mesh is read all over, and small pages make that take a quarter longer.
static void *with_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    const uintptr_t page = 4096;
    if (memory && size >= (size_t)1 << 20) {
        madvise((uint8_t *)memory - (uintptr_t)memory % page, size + (uintptr_t)memory % page, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void *kiln_heap_alloc(size_t size) {
    size = KILN_MAX(size, 1);
    return custom.allocate ? set_errno_if_refused(custom.allocate(custom.user, size))
                           : with_huge_pages(malloc(size), size);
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
