#include "base/buffer.h"

bool kiln_buffer_grow(ByteBuffer *buffer, size_t extra) {
    if (buffer->failed || extra > PTRDIFF_MAX / 2 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    const size_t doubled = KILN_MAX(buffer->capacity * 2, 256);
    const size_t capacity = KILN_MAX(doubled, buffer->size + extra);
    uint8_t *data = kiln_heap_realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void kiln_buffer_free(ByteBuffer *buffer) {
    kiln_heap_free(buffer->data);
    *buffer = (ByteBuffer){0};
}

void kiln_buffer_fill(ByteBuffer *buffer, uint8_t value, size_t count) {
    if (count && kiln_buffer_reserve(buffer, count)) {
        memset(buffer->data + buffer->size, value, count);
        buffer->size += count;
    }
}
