#include "mesh/meshopt.h"

#include "mesh/meshopt_attributes.h"

#include <meshoptimizer.h>

// meshoptimizer asserts on these rather than refusing them.
static const char *check_stream(const MeshoptStream *stream) {
    const uint32_t stride = stream->stride;
    if (stream->mode == MESHOPT_ATTRIBUTES ? stride == 0 || stride % 4 != 0 || stride > 256
                                           : stride != 2 && stride != 4) {
        return "its stride does not suit its mode";
    }
    if (stream->mode == MESHOPT_TRIANGLES && stream->count % 3 != 0) {
        return "its count of triangle corners is not a multiple of 3";
    }
    const bool of_four_components = stream->filter == MESHOPT_OCTAHEDRAL || stream->filter == MESHOPT_COLOR;
    if ((stream->filter != MESHOPT_UNFILTERED && stream->mode != MESHOPT_ATTRIBUTES) ||
        (of_four_components && stride != 4 && stride != 8) || (stream->filter == MESHOPT_QUATERNION && stride != 8)) {
        return "its filter does not suit its mode or stride";
    }
    // No mode packs better than this, so a larger claim need not be allocated to be refused.
    return (uint64_t)stream->count * stride / 2048 > stream->bytes.size ? "it is too short for its count" : NULL;
}

static bool unpack(const MeshoptStream *stream, uint8_t *data) {
    if (stream->mode == MESHOPT_ATTRIBUTES && stream->bytes.size && *stream->bytes.data != KILN_MESHOPT_ATTRIBUTES_V0) {
        return kiln_meshopt_decode_attributes_v1(stream, data);
    }
    int (*const decode)(void *, size_t, size_t, const unsigned char *, size_t) =
        stream->mode == MESHOPT_ATTRIBUTES  ? meshopt_decodeVertexBuffer
        : stream->mode == MESHOPT_TRIANGLES ? meshopt_decodeIndexBuffer
                                            : meshopt_decodeIndexSequence;
    return decode(data, stream->count, stream->stride, stream->bytes.data, stream->bytes.size) == 0;
}

const char *kiln_meshopt_decode(const MeshoptStream *stream, Arena *arena, const uint8_t **decoded,
                                const uint8_t **filtered) {
    const char *fault = check_stream(stream);
    uint8_t *data = fault ? NULL : kiln_arena_alloc(arena, stream->count, stream->stride);
    if (!data) {
        return fault;
    }
    if (!unpack(stream, data)) {
        return "it is damaged or cut short";
    }
    if (filtered && stream->filter != MESHOPT_UNFILTERED) {
        *filtered = kiln_arena_copy(arena, data, stream->count, stream->stride);
    }
    kiln_meshopt_unfilter(stream->filter, data, stream->count, stream->stride);
    *decoded = data;
    return NULL;
}

void kiln_meshopt_order_for_cache(uint32_t *ordered, const uint32_t *indices, size_t index_count,
                                  uint32_t vertex_count) {
    meshopt_optimizeVertexCache(ordered, indices, index_count, vertex_count);
}
