// The fields of keys and entries. Only the build that wrote them reads them, so they are in the machine's byte order.
#pragma once

#include "base/buffer.h"

#define PUT_VALUE(buffer, value) kiln_buffer_append(buffer, &(value), sizeof(value))

static inline void put_count(ByteBuffer *buffer, uint64_t count) {
    PUT_VALUE(buffer, count);
}

// `text` may be NULL.
static inline void put_text(ByteBuffer *buffer, const char *text) {
    const size_t size = text ? strlen(text) + 1 : 0;
    put_count(buffer, size);
    kiln_buffer_append(buffer, text, size);
}

// Once it has failed, it gives zeros and empty text.
typedef struct FieldReader {
    Bytes rest;
    bool failed;
} FieldReader;

static inline const uint8_t *take_bytes(FieldReader *fields, uint64_t size) {
    const uint8_t *start = fields->rest.data;
    fields->failed |= size > fields->rest.size;
    if (fields->failed) {
        return NULL;
    }
    fields->rest = (Bytes){start + size, fields->rest.size - size};
    return start;
}

static inline void take_value(FieldReader *fields, void *value, size_t size) {
    const uint8_t *bytes = take_bytes(fields, size);
    if (bytes) {
        memcpy(value, bytes, size);
    } else {
        memset(value, 0, size);
    }
}

static inline uint64_t take_count(FieldReader *fields) {
    uint64_t count;
    take_value(fields, &count, sizeof count);
    return count;
}

static inline const char *take_text_or_null(FieldReader *fields) {
    const uint64_t size = take_count(fields);
    const uint8_t *text = size ? take_bytes(fields, size) : NULL;
    fields->failed |= text && text[size - 1];
    return fields->failed ? NULL : (const char *)text;
}

static inline const char *take_text(FieldReader *fields) {
    const char *text = take_text_or_null(fields);
    fields->failed |= !text;
    return text ? text : "";
}
