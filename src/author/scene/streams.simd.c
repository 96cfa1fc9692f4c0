// The loops over vertices and indices, which should keep up with memory.
#include "author/scene/streams.h"
#include "base/float4.h"
#include "base/simd.h"

#include <string.h>

enum {
    // Interleaved vertices stay in the cache from one stream to the next.
    BLOCK_VERTICES = 128,
    BLOCK_INDICES = 3 * 256,
};

typedef uint64_t Halves __attribute__((vector_size(16)));

typedef struct Cursor {
    const uint8_t *source;
    uint8_t *packed;
    size_t stride;
    size_t size;
    Int4 signs;
    Int4 faults; // more than a sign bit once a value is infinite or NaN
} Cursor;

// Moves `moved` bytes of a value, and gives what the bounds are taken of.
KILN_INLINE Float4 move_value(Cursor *cursor, size_t at, size_t moved, bool is_direction) {
    const uint8_t *source = cursor->source + at * cursor->stride;
    Int4 bits = {0};
    if (moved == 8) {
        bits = (Int4)(Halves){kiln_load_u64(source), 0};
    } else {
        memcpy(&bits, source, moved);
        bits ^= cursor->signs;
    }
    if (cursor->packed) {
        memcpy(cursor->packed + at * cursor->size, &bits, moved);
    }
    Float4 value = (Float4)bits;
    cursor->faults |= (Int4)(value * 0);
    if (is_direction) {
        value *= value;
        const Float4 pair = value + (Float4){value[1], value[1], value[1], value[1]};
        const Float4 sum = pair + (Float4){value[2], value[2], value[2], value[2]};
        value[0] = sum[0];
    }
    return value;
}

KILN_INLINE void read_floats(SceneStream *stream, size_t first, size_t end, size_t moved, bool is_direction) {
    const Int4 signs = (((Int4){1, 2, 4, 8} & (int32_t)stream->negated) != 0) & INT32_MIN;
    Cursor cursor = {stream->source, stream->packed, stream->stride, stream->size, .signs = signs};
    Float4 low;
    Float4 high;
    memcpy(&low, stream->low, sizeof low);
    memcpy(&high, stream->high, sizeof high);
    // In pairs, so that the bounds do not wait on each other. An odd last value is taken twice.
    for (size_t i = first; i < end; i += 2) {
        const Float4 a = move_value(&cursor, i, moved, is_direction);
        const Float4 b = move_value(&cursor, KILN_MIN(i + 1, end - 1), moved, is_direction);
        if (moved != 8) {
            low = kiln_float4_min(low, kiln_float4_min(a, b));
            high = kiln_float4_max(high, kiln_float4_max(a, b));
        }
    }
    memcpy(stream->low, &low, sizeof low);
    memcpy(stream->high, &high, sizeof high);
    for (size_t c = 0; c < stream->size / 4; c++) {
        stream->is_finite &= (cursor.faults[c] & INT32_MAX) == 0;
    }
}

static void read_block(SceneStream *stream, size_t first, size_t end) {
    // Moving 16 bytes of 12 is safe for all but the last value, and the spare lane is ignored.
    const size_t whole_end = stream->size == 12 && end == stream->count ? end - 1 : end;
    if (stream->format.component == COMPONENT_U8) {
        for (size_t i = first; stream->packed && i < end; i++) {
            memcpy(stream->packed + i * 4, stream->source + i * stream->stride, 4);
        }
    } else if (stream->size == 8) {
        read_floats(stream, first, end, 8, false);
    } else if (kiln_stream_is_direction(stream)) {
        read_floats(stream, first, whole_end, 16, true);
    } else {
        read_floats(stream, first, whole_end, 16, false);
    }
    if (whole_end < end) {
        read_floats(stream, whole_end, end, 12, kiln_stream_is_direction(stream));
    }
}

static void read_vertices(SceneStream *streams, size_t stream_count) {
    for (size_t first = 0; stream_count && first < streams->count; first += BLOCK_VERTICES) {
        for (size_t i = 0; i < stream_count; i++) {
            read_block(&streams[i], first, KILN_MIN(first + BLOCK_VERTICES, streams->count));
        }
    }
}

KILN_INLINE uint32_t index_at(const uint8_t *source, size_t size, size_t at) {
    uint16_t narrow = 0;
    if (size == 2) {
        memcpy(&narrow, source + at * 2, 2);
    }
    return size == 4 ? kiln_load_u32(source + at * 4) : size == 2 ? narrow : (uint32_t)at;
}

KILN_INLINE uint32_t largest_between(const uint8_t *source, size_t size, size_t first, size_t end) {
    uint32_t largest = 0;
    for (size_t i = first; i < end; i++) {
        const uint32_t index = index_at(source, size, i);
        largest = KILN_MAX(largest, index);
    }
    return largest;
}

static uint32_t largest_index(IndexStream stream) {
    return !stream.source     ? stream.count - 1
           : stream.size == 4 ? largest_between(stream.source, 4, 0, stream.count)
                              : largest_between(stream.source, 2, 0, stream.count);
}

// A `from` of 0 counts.
KILN_INLINE uint32_t copy_indices(IndexStream stream, size_t from, size_t to, bool reverse, uint8_t *copy) {
    uint32_t largest = 0;
    for (size_t first = 0; first < stream.count; first += BLOCK_INDICES) {
        const size_t end = KILN_MIN(first + BLOCK_INDICES, stream.count);
        size_t i = first;
        // The fourth lane is the next triangle's, and is written again with it.
        for (; from == 4 && i + 3 < end; i += 3) {
            Int4 four;
            memcpy(&four, stream.source + i * 4, sizeof four);
            four = reverse ? (Int4){four[0], four[2], four[1], four[3]} : four;
            memcpy(copy + i * 4, &four, sizeof four);
        }
        for (; i < end; i += 3) {
            const uint32_t indices[] = {index_at(stream.source, from, i),
                                        index_at(stream.source, from, i + 1 + reverse),
                                        index_at(stream.source, from, i + 2 - reverse)};
            memcpy(copy + i * to, &indices[0], to);
            memcpy(copy + (i + 1) * to, &indices[1], to);
            memcpy(copy + (i + 2) * to, &indices[2], to);
        }
        const uint32_t block_largest = largest_between(stream.source, from, first, end);
        largest = KILN_MAX(largest, block_largest);
    }
    return largest;
}

static uint32_t convert_indices(IndexStream stream, bool reverse, uint32_t size, void *copy) {
    if (!stream.source) {
        return size == 4 ? copy_indices(stream, 0, 4, reverse, copy) : copy_indices(stream, 0, 2, reverse, copy);
    }
    if (stream.size == 2) {
        return size == 4 ? copy_indices(stream, 2, 4, reverse, copy) : copy_indices(stream, 2, 2, reverse, copy);
    }
    return reverse ? copy_indices(stream, 4, 4, true, copy) : copy_indices(stream, 4, 4, false, copy);
}

const StreamKernels KILN_SIMD_NAME(kiln_stream_kernels) = {read_vertices, largest_index, convert_indices};
