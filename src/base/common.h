// Small types and macros that every folder uses.
#pragma once

#include "os/common.h"
#include "os/heap.h"

// An index that refers to nothing.
#define KILN_NONE UINT32_MAX

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF and KTX2 data is read in place as little-endian");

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
