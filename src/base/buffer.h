// A growing run of bytes on the heap.
#pragma once

#include "base/common.h"

#include <string.h>

// Zero is an empty buffer. After a failed append, `failed` stays set and the contents are not to be used.
typedef struct ByteBuffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} ByteBuffer;

bool kiln_buffer_grow(ByteBuffer *buffer, size_t extra);
void kiln_buffer_free(ByteBuffer *buffer);
void kiln_buffer_fill(ByteBuffer *buffer, uint8_t value, size_t count);

static inline bool kiln_buffer_reserve(ByteBuffer *buffer, size_t extra) {
    return extra <= buffer->capacity - buffer->size || kiln_buffer_grow(buffer, extra);
}

static inline void kiln_buffer_append(ByteBuffer *buffer, const void *bytes, size_t size) {
    if (size && kiln_buffer_reserve(buffer, size)) {
        memcpy(buffer->data + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static inline void kiln_buffer_byte(ByteBuffer *buffer, uint8_t byte) {
    kiln_buffer_append(buffer, &byte, 1);
}

static inline void kiln_buffer_text(ByteBuffer *buffer, const char *text) {
    kiln_buffer_append(buffer, text, strlen(text));
}

static inline Bytes kiln_buffer_bytes(const ByteBuffer *buffer) {
    return (Bytes){buffer->data, buffer->size};
}
