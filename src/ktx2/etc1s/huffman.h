// Bits and Huffman codes as BasisLZ stores them.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

// Zero is a writer with nothing written. Bits fill each byte from its lowest.
typedef struct BitWriter {
    ByteBuffer out;
    uint64_t pending;
    uint32_t pending_count;
} BitWriter;

static inline void kiln_bits_put(BitWriter *writer, uint32_t bits, uint32_t count) {
    writer->pending |= (uint64_t)bits << writer->pending_count;
    writer->pending_count += count;
    if (writer->pending_count >= 32) {
        kiln_buffer_append(&writer->out, &writer->pending, 4);
        writer->pending >>= 32;
        writer->pending_count -= 32;
    }
}

// Pads to a whole byte.
void kiln_bits_finish(BitWriter *writer);

// Symbols are first counted, and once the code is built, written.
typedef struct Huffman {
    uint32_t size;
    uint32_t *counts;
    uint8_t *lengths;
    uint16_t *codes;
} Huffman;

// Check the arena after each of these.
Huffman kiln_huffman_create(uint32_t size, Arena *arena);
// Builds the code, and writes its table.
void kiln_huffman_send_table(const Huffman *huffman, BitWriter *writer, Arena *arena);

// From the lengths: canonical, as in Deflate, and reversed for a stream that is read from its lowest bit.
void kiln_huffman_assign_codes(const Huffman *huffman);

// Without a writer, counts it.
static inline void kiln_huffman_put(const Huffman *huffman, BitWriter *writer, uint32_t symbol) {
    if (writer) {
        kiln_bits_put(writer, huffman->codes[symbol], huffman->lengths[symbol]);
    } else {
        huffman->counts[symbol]++;
    }
}
