// The C library's search for bytes, which ISO C lacks.
#pragma once

#include "os/common.h"

#include <string.h>

// The first place in `bytes` that holds `text`, or NULL.
static inline const uint8_t *kiln_memmem(Bytes bytes, const char *text) {
    return bytes.size ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
}
