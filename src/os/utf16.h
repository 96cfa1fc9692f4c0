// The system's conversion of UTF-16.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Converts UTF-16 that starts with a byte order mark. `*size` is its size, and becomes the size of the UTF-8 at `out`,
// which needs room for twice as many bytes. On failure, errno is ENOMEM if memory ran out.
bool kiln_utf16_to_utf8(const uint8_t *utf16, size_t *size, uint8_t *out);
