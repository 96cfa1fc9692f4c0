#include "refusal.h"

#include "base/arena.h"

#include <kiln/kiln.h>

#include <errno.h>
#include <execinfo.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_counting;
static _Thread_local bool is_parsing;
static size_t count;
static Refusal refusal;
static void *stack[12];
static int stack_depth;

static bool refuses(void) {
    if (!is_counting) {
        return false;
    }
    const size_t number = count++;
    if (number == refusal.first) {
        stack_depth = backtrace(stack, KILN_COUNT_OF(stack));
    } else if (number < refusal.first || !refusal.is_lasting) {
        return false;
    }
    return true;
}

static void *reallocate(void *user __attribute__((unused)), void *memory, size_t size) {
    return refuses() ? NULL : realloc(memory, size);
}

static void *allocate(void *user, size_t size) {
    return reallocate(user, NULL, size);
}

static void release(void *user __attribute__((unused)), void *memory) {
    free(memory);
}

static bool arena_refuses(Arena *arena) {
    const bool is_refused = refuses();
    arena->failed |= is_refused;
    return is_refused;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses these names
#define DECLARE(Type, name, parameters)                                                                                \
    Type *__real_##name parameters;                                                                                    \
    Type *__wrap_##name parameters;                                                                                    \
    Type *__wrap_##name parameters
#define WRAP(Type, name, parameters, arguments, is_refused)                                                            \
    DECLARE(Type, name, parameters) {                                                                                  \
        return is_refused ? NULL : __real_##name arguments;                                                            \
    }

// Most requests fit in a block that the arena already has, and which of them does not depends on the input.
WRAP(void, kiln_arena_alloc, (Arena * a, size_t n, size_t size), (a, n, size), arena_refuses(a))
WRAP(void, kiln_arena_zeroed, (Arena * a, size_t n, size_t size), (a, n, size), arena_refuses(a))
WRAP(void, kiln_arena_copy, (Arena * a, const void *from, size_t n, size_t size), (a, from, n, size), arena_refuses(a))
WRAP(char, kiln_arena_text, (Arena * a, const char *text, size_t n), (a, text, n), arena_refuses(a))
WRAP(char, kiln_arena_vformat, (Arena * a, const char *format, va_list list), (a, format, list), arena_refuses(a))

DECLARE(char, kiln_arena_format, (Arena * arena, const char *format, ...)) {
    va_list arguments;
    va_start(arguments, format);
    char *text = __wrap_kiln_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

#define WRAP_PARSER(name, parameters, arguments)                                                                       \
    DECLARE(json_t, name, parameters) {                                                                                \
        is_parsing = true;                                                                                             \
        json_t *value = __real_##name arguments;                                                                       \
        is_parsing = false;                                                                                            \
        return value;                                                                                                  \
    }

WRAP_PARSER(json_loadb, (const char *text, size_t size, size_t flags, json_error_t *error), (text, size, flags, error))
WRAP_PARSER(json_loads, (const char *text, size_t flags, json_error_t *error), (text, flags, error))

// jansson's lexer drops a byte, and tells nobody, when it cannot double its buffer for a token. Those are spared.
static void *allocate_json(size_t size) {
    const bool may_be_token = is_parsing && size >= 32 && (size & (size - 1)) == 0;
    if (!may_be_token && refuses()) {
        errno = ENOMEM;
        return NULL;
    }
    return malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

void refusal_begin(Refusal wanted) {
    // Its blocks are malloc's, so it can take over at any time.
    kiln_set_allocator(&(kiln_allocator){allocate, reallocate, release, NULL});
    json_set_alloc_funcs(allocate_json, free);
    count = 0;
    refusal = wanted;
    is_counting = true;
}

size_t refusal_end(void) {
    is_counting = false;
    return count;
}

void refusal_print_stack(void) {
    backtrace_symbols_fd(stack, stack_depth, STDERR_FILENO);
}
