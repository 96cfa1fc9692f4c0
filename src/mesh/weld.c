// Welding by an open-addressed hash table of the distinct vertices seen so far.
#include "mesh/weld.h"

#include "base/buckets.h"

#include <assert.h>
#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15U;

// The bits of a float, with -0 as 0.
static inline uint32_t load_canonical(const uint8_t *bytes) {
    const uint32_t word = kiln_load_u32(bytes);
    return word == 0x80000000U ? 0 : word;
}

static inline void mix_words(const VertexStream *stream, size_t words, uint32_t vertex_count, uint32_t *hashes) {
    for (size_t v = 0; v < vertex_count; v++) {
        const uint8_t *element = (const uint8_t *)stream->data + v * stream->stride;
        uint32_t hash = hashes[v];
        for (size_t w = 0; w < words; w++) {
            hash = (hash ^ load_canonical(element + w * 4)) * 0x9E3779B1U;
            hash ^= hash >> 15;
        }
        hashes[v] = hash;
    }
}

// A stream at a time, so that memory is read in order and a constant size unrolls the loop.
static void mix_stream(const VertexStream *stream, uint32_t vertex_count, uint32_t *hashes) {
    switch (stream->size / 4) {
    case 0: break;
    case 1: mix_words(stream, 1, vertex_count, hashes); break;
    case 2: mix_words(stream, 2, vertex_count, hashes); break;
    case 3: mix_words(stream, 3, vertex_count, hashes); break;
    default: mix_words(stream, stream->size / 4, vertex_count, hashes);
    }
    for (size_t byte = stream->size / 4 * 4; byte < stream->size; byte++) {
        for (size_t v = 0; v < vertex_count; v++) {
            hashes[v] = (hashes[v] ^ ((const uint8_t *)stream->data)[v * stream->stride + byte]) * 0x9E3779B1U;
        }
    }
}

static bool are_equal_floats(const uint8_t *a, const uint8_t *b, size_t size) {
    bool equal = true;
    for (size_t at = 0; at < size; at += sizeof(float)) {
        equal &= load_canonical(a + at) == load_canonical(b + at);
    }
    return equal;
}

static inline bool are_equal(const VertexStream *streams, size_t stream_count, size_t a, size_t b) {
    bool equal = true;
    for (const VertexStream *stream = streams; equal && stream < streams + stream_count; stream++) {
        const uint8_t *first = (const uint8_t *)stream->data + a * stream->stride;
        const uint8_t *second = (const uint8_t *)stream->data + b * stream->stride;
        equal = memcmp(first, second, stream->size) == 0 ||
                (stream->is_float && are_equal_floats(first, second, stream->size));
    }
    return equal;
}

// Positions alone are the usual case. They are hashed on the fly, and constants in their stream specialise the loop.
static inline uint64_t hash_position(const VertexStream *stream, size_t vertex) {
    const uint8_t *xyz = (const uint8_t *)stream->data + vertex * stream->stride;
    const uint64_t xy =
        stream->is_float ? (uint64_t)load_canonical(xyz + 4) << 32 | load_canonical(xyz) : kiln_load_u64(xyz);
    const uint64_t mixed = xy * GOLDEN_RATIO;
    return (mixed ^ mixed >> 32) + (stream->is_float ? load_canonical(xyz + 8) : kiln_load_u32(xyz + 8));
}

// Without `hashes`, the one stream is of positions.
static inline __attribute__((always_inline)) uint32_t find_firsts(const VertexStream *streams, size_t stream_count,
                                                                  const uint32_t *hashes, uint32_t vertex_count,
                                                                  uint32_t *firsts, Arena *scratch) {
    const uint32_t shift = (uint32_t)__builtin_clzll((uint64_t)vertex_count * (hashes ? 4 : 3) / 2 + 1);
    const size_t mask = UINT64_MAX >> shift;
    uint32_t *slots = kiln_unset_indices(scratch, mask + 1);
    uint32_t count = 0;
    for (uint32_t v = 0; slots && v < vertex_count; v++) {
        size_t slot = (hashes ? hashes[v] : hash_position(streams, v)) * GOLDEN_RATIO >> shift;
        while (slots[slot] != KILN_NONE &&
               !((!hashes || hashes[slots[slot]] == hashes[v]) && are_equal(streams, stream_count, slots[slot], v))) {
            slot = (slot + 1) & mask;
        }
        count += slots[slot] == KILN_NONE;
        firsts[v] = slots[slot] = KILN_MIN(v, slots[slot]);
    }
    return count;
}

uint32_t kiln_weld_into(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, uint32_t *firsts,
                        Arena *scratch) {
    if (scratch->failed) {
        return 0;
    }
    if (stream_count == 1 && streams->size == 3 * sizeof(float)) {
        const VertexStream floats = {streams->data, 3 * sizeof(float), streams->stride, true};
        const VertexStream bytes = {streams->data, 3 * sizeof(float), streams->stride, false};
        return streams->is_float ? find_firsts(&floats, 1, NULL, vertex_count, firsts, scratch)
                                 : find_firsts(&bytes, 1, NULL, vertex_count, firsts, scratch);
    }
    uint32_t *hashes = KILN_ZEROED(scratch, uint32_t, vertex_count);
    for (size_t s = 0; hashes && s < stream_count; s++) {
        assert(!streams[s].is_float || streams[s].size % sizeof(float) == 0);
        mix_stream(&streams[s], vertex_count, hashes);
    }
    return hashes ? find_firsts(streams, stream_count, hashes, vertex_count, firsts, scratch) : 0;
}

uint32_t *kiln_weld(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, Arena *arena) {
    uint32_t *firsts = KILN_ALLOC(arena, uint32_t, vertex_count);
    if (firsts) {
        kiln_weld_into(streams, stream_count, vertex_count, firsts, arena);
    }
    return arena->failed ? NULL : firsts;
}

uint32_t *kiln_weld_edges(const uint32_t *indices, uint32_t index_count, const uint32_t *point_of, Arena *arena) {
    assert(index_count % 3 == 0);
    uint64_t *ends = KILN_ALLOC(arena, uint64_t, index_count);
    for (uint32_t edge = 0; !arena->failed && edge < index_count; edge++) {
        const uint64_t from = point_of[indices[edge]];
        const uint64_t to = point_of[indices[kiln_next_corner(edge)]];
        ends[edge] = KILN_MIN(from, to) << 32 | KILN_MAX(from, to);
    }
    const VertexStream stream = kiln_byte_stream(ends, sizeof *ends);
    return kiln_weld(&stream, 1, index_count, arena);
}

size_t kiln_weld_triangles(uint32_t *indices, size_t index_count, const uint32_t *firsts) {
    size_t kept = 0;
    for (size_t i = 0; i + 2 < index_count; i += 3) {
        const uint32_t a = firsts[indices[i]];
        const uint32_t b = firsts[indices[i + 1]];
        const uint32_t c = firsts[indices[i + 2]];
        if (a != b && b != c && c != a) {
            indices[kept++] = a;
            indices[kept++] = b;
            indices[kept++] = c;
        }
    }
    return kept;
}

bool kiln_has_degenerate(const uint32_t *indices, size_t index_count) {
    bool found = false;
    for (size_t i = 0; i + 2 < index_count; i += 3) {
        found |= (indices[i] == indices[i + 1]) | (indices[i + 1] == indices[i + 2]) | (indices[i + 2] == indices[i]);
    }
    return found;
}
