// The types and macros that the system's interface shares with every later layer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KILN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KILN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KILN_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

// Borrowed bytes.
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

// Why an operation failed, in words that complete "cannot be read: ...".
typedef struct Failure {
    bool out_of_memory;
    bool not_found; // of a file or folder
    char cause[200];
} Failure;

// Both return false, so that a caller can end with `return kiln_fail(...)`.
KILN_PRINTF(2, 3) bool kiln_fail(Failure *failure, const char *format, ...);
bool kiln_fail_memory(Failure *failure);

static inline size_t kiln_align_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}
