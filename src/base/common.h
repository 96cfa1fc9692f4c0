// Small types and macros that every folder uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KILN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KILN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KILN_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

// An index that refers to nothing.
#define KILN_NONE UINT32_MAX

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF and KTX2 data is read in place as little-endian");

// Borrowed bytes.
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

// Why an algorithm refused its input, in words that complete "cannot be read: ...".
typedef struct Failure {
    bool out_of_memory;
    char cause[200];
} Failure;

// Both return false, so that a caller can end with `return kiln_fail(...)`.
KILN_PRINTF(2, 3) bool kiln_fail(Failure *failure, const char *format, ...);
bool kiln_fail_memory(Failure *failure);

static inline size_t kiln_align_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint32_t kiln_load_u32(const uint8_t *bytes) {
    uint32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t kiln_load_u64(const uint8_t *bytes) {
    uint64_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}
