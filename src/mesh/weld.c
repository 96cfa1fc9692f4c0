#include "mesh/weld.h"

#include "base/buckets.h"

#include <string.h>

static inline void mix_words(const VertexStream *stream, size_t words, uint32_t vertex_count, uint32_t *hashes) {
    for (size_t v = 0; v < vertex_count; v++) {
        const uint8_t *element = (const uint8_t *)stream->data + v * stream->stride;
        uint32_t hash = hashes[v];
        for (size_t w = 0; w < words; w++) {
            hash = (hash ^ kiln_load_u32(element + w * 4)) * 0x9E3779B1U;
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

static bool are_equal(const VertexStream *streams, size_t stream_count, size_t a, size_t b) {
    bool equal = true;
    for (const VertexStream *stream = streams; equal && stream < streams + stream_count; stream++) {
        const uint8_t *data = stream->data;
        equal = memcmp(data + a * stream->stride, data + b * stream->stride, stream->size) == 0;
    }
    return equal;
}

uint32_t kiln_number_equal(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, uint32_t *numbers,
                           Arena *scratch) {
    const uint32_t shift = (uint32_t)__builtin_clzll((uint64_t)vertex_count * 2 + 1);
    const size_t mask = UINT64_MAX >> shift;
    uint32_t *slots = kiln_unset_indices(scratch, mask + 1);
    uint32_t *hashes = KILN_ZEROED(scratch, uint32_t, vertex_count);
    if (!slots || !hashes) {
        return 0;
    }
    for (size_t s = 0; s < stream_count; s++) {
        mix_stream(&streams[s], vertex_count, hashes);
    }
    uint32_t count = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        size_t slot = hashes[v] * 0x9E3779B97F4A7C15U >> shift;
        while (slots[slot] != KILN_NONE &&
               !(hashes[slots[slot]] == hashes[v] && are_equal(streams, stream_count, slots[slot], v))) {
            slot = (slot + 1) & mask;
        }
        numbers[v] = slots[slot] == KILN_NONE ? count++ : numbers[slots[slot]];
        slots[slot] = KILN_MIN(v, slots[slot]);
    }
    return count;
}

Weld kiln_weld_start(uint32_t vertex_count, Arena *arena) {
    return (Weld){vertex_count, KILN_MIN(vertex_count, 1), KILN_ZEROED(arena, uint32_t, vertex_count),
                  KILN_ALLOC(arena, uint32_t, vertex_count)};
}

void kiln_weld_refine(Weld *weld, const VertexStream *streams, size_t count, Arena *scratch) {
    if (kiln_weld_is_settled(weld) || count == 0) {
        return;
    }
    VertexStream batch[KILN_MAX_STREAMS];
    memcpy(batch, streams, count * sizeof *streams);
    if (weld->distinct_count > 1) {
        batch[count++] = (VertexStream){weld->numbers, sizeof(uint32_t), sizeof(uint32_t)};
    }
    uint32_t *refined = weld->spare;
    weld->distinct_count = kiln_number_equal(batch, count, weld->vertex_count, refined, scratch);
    weld->spare = weld->numbers;
    weld->numbers = refined;
}

uint32_t *kiln_weld_finish(Weld *weld) {
    uint32_t *first_with_number = weld->spare;
    uint32_t seen = 0;
    for (uint32_t vertex = 0; vertex < weld->vertex_count; vertex++) {
        if (weld->numbers[vertex] == seen) {
            first_with_number[seen++] = vertex;
        }
        weld->numbers[vertex] = first_with_number[weld->numbers[vertex]];
    }
    return weld->numbers;
}

size_t kiln_weld_triangles(uint32_t *indices, size_t index_count, const uint32_t *first_equal) {
    size_t kept = 0;
    for (size_t i = 0; i + 2 < index_count; i += 3) {
        const uint32_t a = first_equal[indices[i]];
        const uint32_t b = first_equal[indices[i + 1]];
        const uint32_t c = first_equal[indices[i + 2]];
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
