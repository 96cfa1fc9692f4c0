// Reads the bits and Huffman codes of BasisLZ.
#pragma once

#include "base/arena.h"

// Past the end it gives zeros, so a caller may read on and check once.
typedef struct BitSource {
    Bytes bytes;
    size_t position; // in bits
    bool invalid;
} BitSource;

static inline bool kiln_bits_are_sound(const BitSource *source) {
    return !source->invalid && (source->position + 7) / 8 <= source->bytes.size;
}

// At least the next 25 bits.
static inline uint32_t kiln_bits_peek(const BitSource *source) {
    const size_t byte = source->position / 8;
    if (byte + 4 <= source->bytes.size) {
        return kiln_load_u32(source->bytes.data + byte) >> source->position % 8;
    }
    uint32_t window = 0;
    for (size_t i = source->bytes.size; i > byte; i--) {
        window = window << 8 | source->bytes.data[i - 1];
    }
    return window >> source->position % 8;
}

static inline uint32_t kiln_bits_take(BitSource *source, uint32_t count) {
    const uint32_t bits = kiln_bits_peek(source) & ((1U << count) - 1);
    source->position += count;
    return bits;
}

// Indexed by as many bits as the longest code has.
typedef struct HuffmanTable {
    const uint32_t *entries; // a symbol above eight bits of length, which is zero where no code matches
    uint32_t mask;
} HuffmanTable;

// A table that is damaged, or finds no memory, marks the source invalid and has no codes.
HuffmanTable kiln_huffman_read_table(BitSource *source, Arena *arena);

static inline uint32_t kiln_huffman_take(BitSource *source, const HuffmanTable *table) {
    const uint32_t entry = table->entries[kiln_bits_peek(source) & table->mask];
    source->position += entry & 255;
    source->invalid |= entry == 0;
    return entry >> 8;
}
