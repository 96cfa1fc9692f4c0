// A bump allocator over blocks that double in size. A large request gets a block of its own.
#include "base/arena.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK_SIZE = 2048,
    MAX_SHARED_BLOCK = 256 * 1024
};

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define CLANG_SANITIZES_ADDRESSES
#endif
#endif

// Under AddressSanitizer each allocation is its own block, so that an overrun is seen.
#if defined(__SANITIZE_ADDRESS__) || defined(CLANG_SANITIZES_ADDRESSES)
static const bool SHARE_BLOCKS = false;
#else
static const bool SHARE_BLOCKS = true;
#endif

struct ArenaBlock {
    ArenaBlock *next;
    _Alignas(ALIGNMENT) uint8_t bytes[];
};

static uint8_t *add_block(Arena *arena, size_t size, bool zeroed) {
    ArenaBlock *block = zeroed ? kiln_heap_zeroed(1, sizeof *block + size) : kiln_heap_alloc(sizeof *block + size);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    assert(size < ALIGNMENT || (uintptr_t)block->bytes % ALIGNMENT == 0);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static void *allocate(Arena *arena, size_t count, size_t size, bool zeroed) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    if (!SHARE_BLOCKS || bytes > MAX_SHARED_BLOCK / 4) {
        return add_block(arena, bytes, zeroed);
    }
    bytes = kiln_align_up(KILN_MAX(bytes, 1), ALIGNMENT);
    if (bytes > arena->room) {
        size_t block_size = KILN_MIN(KILN_MAX(arena->last_block_size * 2, FIRST_BLOCK_SIZE), MAX_SHARED_BLOCK);
        block_size = KILN_MAX(block_size, bytes);
        uint8_t *block = add_block(arena, block_size, false);
        if (!block) {
            return NULL;
        }
        arena->next = block;
        arena->room = arena->last_block_size = block_size;
    }
    uint8_t *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return zeroed ? memset(memory, 0, bytes) : memory;
}

void *kiln_arena_alloc(Arena *arena, size_t count, size_t size) {
    return allocate(arena, count, size, false);
}

void *kiln_arena_zeroed(Arena *arena, size_t count, size_t size) {
    return allocate(arena, count, size, true);
}

void *kiln_arena_copy(Arena *arena, const void *source, size_t count, size_t size) {
    void *copy = allocate(arena, count, size, false);
    return copy && count ? memcpy(copy, source, count * size) : copy;
}

char *kiln_arena_text(Arena *arena, const char *text, size_t length) {
    char *copy = allocate(arena, length + 1, 1, false);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

char *kiln_arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    const size_t size = (size_t)KILN_MAX(length, 0) + 1;
    char *text = allocate(arena, size, 1, true);
    if (text) {
        vsnprintf(text, size, format, arguments);
    }
    return text;
}

char *kiln_arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = kiln_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void kiln_arena_adopt(Arena *arena, Arena *other) {
    assert(arena != other);
    if (other->blocks) {
        ArenaBlock *last = other->blocks;
        while (last->next) {
            last = last->next;
        }
        last->next = arena->blocks;
        arena->blocks = other->blocks;
    }
    arena->failed |= other->failed;
    *other = (Arena){0};
}

void kiln_arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        kiln_heap_free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (Arena){0};
}
