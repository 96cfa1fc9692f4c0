#include "mesh/meshopt_encode.h"

#include "mesh/meshopt_attributes.h"

#include <assert.h>
#include <meshoptimizer.h>
#include <string.h>

enum {
    INDEX_VERSION = 1,
    VERSION_MASK = 0x0F, // of a stream's first byte
};

static const uint32_t *widen(const MeshoptStream *stream, Arena *scratch) {
    const void *elements = stream->bytes.data;
    if (stream->stride == sizeof(uint32_t)) {
        return elements;
    }
    const uint16_t *narrow = elements;
    uint32_t *wide = KILN_ALLOC(scratch, uint32_t, stream->count);
    for (uint32_t i = 0; wide && i < stream->count; i++) {
        wide[i] = narrow[i];
    }
    return wide;
}

static Bytes encode_indices(const MeshoptStream *stream, const uint32_t *indices, Arena *arena) {
    const bool of_triangles = stream->mode == MESHOPT_TRIANGLES;
    const size_t room = (of_triangles ? meshopt_encodeIndexBufferBound : meshopt_encodeIndexSequenceBound)(
        stream->count, stream->stride == sizeof(uint16_t) ? UINT16_MAX + 1U : UINT32_MAX);
    uint8_t *packed = KILN_ALLOC(arena, uint8_t, room);
    if (!packed) {
        return (Bytes){0};
    }
    size_t (*const encode)(unsigned char *, size_t, const unsigned *, size_t) =
        of_triangles ? meshopt_encodeIndexBuffer : meshopt_encodeIndexSequence;
    size_t size = encode(packed, room, indices, stream->count);
    // The library takes this version only from a global, which is left alone unless it is wrong, as it is in 0.18.
    if ((packed[0] & VERSION_MASK) != INDEX_VERSION) {
        meshopt_encodeIndexVersion(INDEX_VERSION);
        size = encode(packed, room, indices, stream->count);
    }
    return (Bytes){packed, size};
}

Bytes kiln_meshopt_encode(const MeshoptStream *stream, Arena *arena) {
    if (stream->mode == MESHOPT_ATTRIBUTES) {
        return kiln_meshopt_encode_attributes_v0(stream, arena);
    }
    Arena scratch = {0};
    const uint32_t *indices = widen(stream, &scratch);
    const Bytes packed = indices ? encode_indices(stream, indices, arena) : (Bytes){0};
    kiln_arena_free(&scratch);
    return packed;
}

void kiln_meshopt_order_for_size(uint32_t *ordered, const uint32_t *indices, size_t index_count,
                                 uint32_t vertex_count) {
    meshopt_optimizeVertexCacheStrip(ordered, indices, index_count, vertex_count);
}

void kiln_meshopt_filter_rotations(const float *rotations, size_t count, uint32_t bits, int16_t *filtered,
                                   int16_t *decoded) {
    assert(bits >= 4 && bits <= 16);
    const size_t stride = 4 * sizeof(int16_t);
    meshopt_encodeFilterQuat(filtered, count, stride, (int)bits, rotations);
    memcpy(decoded, filtered, count * stride);
    kiln_meshopt_unfilter(MESHOPT_QUATERNION, decoded, count, stride);
}
