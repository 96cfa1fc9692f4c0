// Follows "Mode 0: attributes" in appendix A of the KHR_meshopt_compression specification. Elements come in blocks. A
// block stores each element's difference from the one before, as a plane for each byte position. A plane is cut into
// groups of 16 deltas, and each group has its own bit length. A channel is four adjacent byte positions.
#include "mesh/meshopt_attributes.h"

#include <assert.h>
#include <string.h>

enum {
    GROUP_SIZE = 16,
    CHANNEL_SIZE = 4,
    MAX_STRIDE = 256,
    MAX_BLOCK_ELEMENTS = 256,
    MAX_BLOCK_BYTES = 8192,
    MAX_GROUP_BYTES = 24,
    MIN_TAIL_V0 = 32,
    MIN_TAIL_V1 = 24,
};

typedef enum ControlMode {
    CONTROL_SHORT_GROUPS,
    CONTROL_LONG_GROUPS,
    CONTROL_ZEROS,
    CONTROL_LITERAL,
} ControlMode;

typedef enum ChannelMode {
    CHANNEL_BYTES,
    CHANNEL_SHORTS,
    CHANNEL_XOR,
} ChannelMode;

typedef uint8_t Plane[MAX_BLOCK_ELEMENTS];
typedef uint8_t Group __attribute__((vector_size(GROUP_SIZE)));

static const uint64_t EACH_BYTE = 0x0101010101010101U;

static size_t max_block_elements(size_t stride) {
    assert(stride >= CHANNEL_SIZE && stride <= MAX_STRIDE && stride % CHANNEL_SIZE == 0);
    return KILN_MIN(MAX_BLOCK_BYTES / stride / GROUP_SIZE * GROUP_SIZE, MAX_BLOCK_ELEMENTS);
}

static size_t count_groups(size_t element_count) {
    return (element_count + GROUP_SIZE - 1) / GROUP_SIZE;
}

static size_t header_size(size_t group_count) {
    return (group_count + 3) / 4;
}

// ---- Encoding version 0 ----

// A delta that needs all of a group's bits, or more, is stored as that sentinel, and in full after the group.
static inline Group find_sentinels(Group deltas, uint32_t bits) {
    return (Group)(deltas >= (uint8_t)((1U << bits) - 1));
}

static inline size_t count_lanes(Group mask) {
    const uint8_t *bytes = (const uint8_t *)&mask;
    return ((kiln_load_u64(bytes) & EACH_BYTE) + (kiln_load_u64(bytes + 8) & EACH_BYTE)) * EACH_BYTE >> 56;
}

// May write one byte past the end that it returns.
static inline uint8_t *pack_group(Group deltas, uint32_t bits, uint8_t *out) {
    const Group is_sentinel = find_sentinels(deltas, bits);
    const Group codes = (deltas | is_sentinel) & (uint8_t)((1U << bits) - 1);
    for (uint32_t i = 0; i < GROUP_SIZE; i += 8 / bits) {
        uint32_t byte = 0;
        for (uint32_t k = 0; k < 8 / bits; k++) {
            byte = byte << bits | codes[i + k];
        }
        *out++ = (uint8_t)byte;
    }
    for (uint32_t i = 0; i < GROUP_SIZE; i++) {
        *out = deltas[i];
        out += is_sentinel[i] & 1;
    }
    return out;
}

static uint8_t *encode_plane(const Plane plane, size_t group_count, uint8_t *header) {
    memset(header, 0, header_size(group_count));
    uint8_t *out = header + header_size(group_count);
    for (size_t g = 0; g < group_count; g++) {
        Group deltas;
        memcpy(&deltas, plane + g * GROUP_SIZE, GROUP_SIZE);
        if (count_lanes((Group)(deltas != 0)) == 0) {
            continue;
        }
        const size_t size_in_2_bits = 4 + count_lanes(find_sentinels(deltas, 2));
        const size_t size_in_4_bits = 8 + count_lanes(find_sentinels(deltas, 4));
        // Whole bytes win a tie, since a general compressor does more with them.
        const uint32_t mode = KILN_MIN(size_in_2_bits, size_in_4_bits) >= GROUP_SIZE ? 3
                              : size_in_2_bits <= size_in_4_bits                     ? 1
                                                                                     : 2;
        header[g / 4] |= (uint8_t)(mode << (g % 4 * 2));
        if (mode == 3) {
            memcpy(out, &deltas, GROUP_SIZE);
            out += GROUP_SIZE;
        } else {
            out = mode == 1 ? pack_group(deltas, 2, out) : pack_group(deltas, 4, out);
        }
    }
    return out;
}

static uint8_t *encode_block(const uint8_t *elements, const uint8_t *previous, size_t count, size_t stride,
                             uint8_t *out) {
    const size_t group_count = count_groups(count);
    for (size_t byte = 0; byte < stride; byte++) {
        uint8_t values[1 + MAX_BLOCK_ELEMENTS];
        values[0] = previous[byte];
        for (size_t i = 0; i < count; i++) {
            values[1 + i] = elements[i * stride + byte];
        }
        memset(values + 1 + count, values[count], group_count * GROUP_SIZE - count);
        Plane plane;
        for (size_t i = 0; i < group_count * GROUP_SIZE; i++) {
            const uint8_t delta = (uint8_t)(values[i + 1] - values[i]);
            plane[i] = (uint8_t)(delta << 1 ^ -(delta >> 7));
        }
        out = encode_plane(plane, group_count, out);
    }
    return out;
}

Bytes kiln_meshopt_encode_attributes_v0(const MeshoptStream *stream, Arena *arena) {
    assert(stream->count > 0);
    const size_t stride = stream->stride;
    const size_t block_size = max_block_elements(stride);
    const size_t tail_size = KILN_MAX(stride, MIN_TAIL_V0);
    // A group takes at most its own size, and a byte of a header.
    uint8_t *packed =
        KILN_ALLOC(arena, uint8_t, 1 + count_groups(stream->count) * stride * (GROUP_SIZE + 1) + tail_size);
    if (!packed) {
        return (Bytes){0};
    }
    uint8_t *out = packed;
    *out++ = KILN_MESHOPT_ATTRIBUTES_V0;
    for (size_t first = 0; first < stream->count; first += block_size) {
        const uint8_t *block = stream->bytes.data + first * stride;
        out = encode_block(block, first ? block - stride : block, KILN_MIN(block_size, stream->count - first), stride,
                           out);
    }
    memset(out, 0, tail_size - stride);
    memcpy(out + tail_size - stride, stream->bytes.data, stride);
    return (Bytes){packed, (size_t)(out - packed) + tail_size};
}

// ---- Decoding version 1 ----

// What lies between a stream's first byte and its tail.
typedef struct BlockReader {
    const uint8_t *next;
    const uint8_t *end;
} BlockReader;

_Static_assert(MAX_GROUP_BYTES <= MIN_TAIL_V1, "a group that starts before the tail must end inside the stream");

// NULL if the blocks end first.
static const uint8_t *take(BlockReader *reader, size_t size) {
    if (size > (size_t)(reader->end - reader->next)) {
        return NULL;
    }
    reader->next += size;
    return reader->next - size;
}

// Returns the group's size in bytes.
static inline size_t unpack_group(const uint8_t *packed, uint32_t bits, uint8_t *deltas) {
    const uint32_t sentinel = (1U << bits) - 1;
    size_t size = GROUP_SIZE * bits / 8;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < GROUP_SIZE; i++) {
        const uint32_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        const uint32_t code = (uint32_t)packed[i * bits / 8] >> shift & sentinel;
        const uint32_t is_sentinel = code == sentinel;
        deltas[i] = (uint8_t)(code ^ ((code ^ packed[size]) & -is_sentinel)); // a branch here would be a guess
        size += is_sentinel;
    }
    return size;
}

static bool decode_groups(BlockReader *reader, ControlMode control, size_t group_count, Plane plane) {
    static const uint8_t BITS[][4] = {[CONTROL_SHORT_GROUPS] = {0, 1, 2, 4}, [CONTROL_LONG_GROUPS] = {1, 2, 4, 8}};
    const uint8_t *header = take(reader, header_size(group_count));
    for (size_t g = 0; header && g < group_count; g++) {
        uint8_t *deltas = plane + g * GROUP_SIZE;
        size_t size = 0;
        switch (BITS[control][header[g / 4] >> (g % 4 * 2) & 3]) {
        case 0: memset(deltas, 0, GROUP_SIZE); break;
        case 1: size = unpack_group(reader->next, 1, deltas); break;
        case 2: size = unpack_group(reader->next, 2, deltas); break;
        case 4: size = unpack_group(reader->next, 4, deltas); break;
        default: size = GROUP_SIZE; memcpy(deltas, reader->next, size);
        }
        if (!take(reader, size)) {
            return false;
        }
    }
    return header;
}

static bool decode_plane(BlockReader *reader, ControlMode control, size_t count, Plane plane) {
    if (control == CONTROL_ZEROS) {
        memset(plane, 0, count);
        return true;
    }
    if (control != CONTROL_LITERAL) {
        return decode_groups(reader, control, count_groups(count), plane);
    }
    const uint8_t *deltas = take(reader, count);
    if (deltas) {
        memcpy(plane, deltas, count);
    }
    return deltas;
}

// Adds zigzag-encoded deltas to each of a word's lanes of `bits`, with no carry from one lane to the next.
static inline uint32_t add_deltas(uint32_t word, uint32_t zigzag, uint32_t bits) {
    const uint32_t lane = (1U << bits) - 1;
    const uint32_t lowest = UINT32_MAX / lane;
    const uint32_t highest = lowest << (bits - 1);
    const uint32_t deltas = (zigzag >> 1 & ~highest) ^ (zigzag & lowest) * lane;
    return ((word & ~highest) + (deltas & ~highest)) ^ ((word ^ deltas) & highest);
}

// The high half of the mode's byte is how far the encoder rotated its XOR deltas to the left.
static bool is_valid_channel(uint8_t mode) {
    return mode == CHANNEL_BYTES || mode == CHANNEL_SHORTS || (mode & 15) == CHANNEL_XOR;
}

static bool decode_channel(BlockReader *reader, uint8_t controls, uint8_t mode, uint32_t word, size_t count,
                           size_t stride, uint8_t *out) {
    Plane planes[CHANNEL_SIZE];
    for (uint32_t byte = 0; byte < CHANNEL_SIZE; byte++) {
        if (!decode_plane(reader, (ControlMode)(controls >> (byte * 2) & 3), count, planes[byte])) {
            return false;
        }
    }
    const uint32_t rotation = mode >> 4;
    for (size_t i = 0; i < count; i++) {
        const uint32_t delta =
            planes[0][i] | (uint32_t)planes[1][i] << 8 | (uint32_t)planes[2][i] << 16 | (uint32_t)planes[3][i] << 24;
        word = mode == CHANNEL_BYTES    ? add_deltas(word, delta, 8)
               : mode == CHANNEL_SHORTS ? add_deltas(word, delta, 16)
                                        : word ^ (delta >> rotation | delta << (-rotation & 31));
        memcpy(out + i * stride, &word, sizeof word);
    }
    return true;
}

bool kiln_meshopt_decode_attributes_v1(const MeshoptStream *stream, uint8_t *elements) {
    const size_t stride = stream->stride;
    const size_t block_size = max_block_elements(stride);
    const size_t channel_count = stride / CHANNEL_SIZE;
    const size_t tail_size = KILN_MAX(stride + channel_count, MIN_TAIL_V1);
    if (stream->bytes.size <= tail_size || stream->bytes.data[0] != KILN_MESHOPT_ATTRIBUTES_V1) {
        return false;
    }
    const uint8_t *end = stream->bytes.data + stream->bytes.size;
    const uint8_t *modes = end - channel_count;
    BlockReader reader = {stream->bytes.data + 1, end - tail_size};
    for (size_t first = 0; first < stream->count; first += block_size) {
        uint8_t *block = elements + first * stride;
        const uint8_t *previous = first ? block - stride : modes - stride;
        const uint8_t *controls = take(&reader, channel_count);
        for (size_t c = 0; c < channel_count; c++) {
            if (!controls || !is_valid_channel(modes[c]) ||
                !decode_channel(&reader, controls[c], modes[c], kiln_load_u32(previous + c * CHANNEL_SIZE),
                                KILN_MIN(block_size, stream->count - first), stride, block + c * CHANNEL_SIZE)) {
                return false;
            }
        }
    }
    return reader.next == reader.end;
}
