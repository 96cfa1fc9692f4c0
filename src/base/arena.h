// Memory owned by lifetime: everything in an arena is freed together.
#pragma once

#include "base/common.h"

#include <stdarg.h>

typedef struct ArenaBlock ArenaBlock;

// Zero is an empty arena. One thread uses it at a time; jobs fill their own, which the owner then adopts.
// A failed allocation returns NULL and sets `failed` for good, so a driver can allocate everything and check once.
typedef struct Arena {
    ArenaBlock *blocks;
    uint8_t *next;
    size_t room;
    size_t last_block_size;
    bool failed;
} Arena;

// Uninitialised and aligned to 16 bytes. A count of zero gives a valid pointer.
__attribute__((malloc)) void *kiln_arena_alloc(Arena *arena, size_t count, size_t size);
__attribute__((malloc)) void *kiln_arena_zeroed(Arena *arena, size_t count, size_t size);
void *kiln_arena_copy(Arena *arena, const void *source, size_t count, size_t size);
char *kiln_arena_text(Arena *arena, const char *text, size_t length);
KILN_PRINTF(2, 3) char *kiln_arena_format(Arena *arena, const char *format, ...);
KILN_PRINTF(2, 0) char *kiln_arena_vformat(Arena *arena, const char *format, va_list arguments);

// Moves the memory of `other`, and its failure, to `arena`, and leaves `other` empty.
void kiln_arena_adopt(Arena *arena, Arena *other);
void kiln_arena_free(Arena *arena);

// Frees the arena, and returns whether all its allocations succeeded.
static inline bool kiln_arena_finish(Arena *arena) {
    const bool ok = !arena->failed;
    kiln_arena_free(arena);
    return ok;
}

#define KILN_ALLOC(arena, Type, count) ((Type *)kiln_arena_alloc(arena, count, sizeof(Type)))
#define KILN_ZEROED(arena, Type, count) ((Type *)kiln_arena_zeroed(arena, count, sizeof(Type)))
#define KILN_COPY(arena, Type, source, count) ((Type *)kiln_arena_copy(arena, source, count, sizeof(Type)))
