// Reads the run-length coded lengths of a BasisLZ Huffman code, and builds a table that decodes a symbol in one
// look-up.
#include "ktx2/etc1s/huffman_read.h"

#include "ktx2/etc1s/format.h"
#include "ktx2/etc1s/huffman.h"

#include <assert.h>
#include <string.h>

static const uint32_t NO_ENTRY = 0;
static const HuffmanTable NO_CODES = {&NO_ENTRY, 0};

static HuffmanTable refuse(BitSource *source) {
    source->invalid = true;
    return NO_CODES;
}

// An incomplete code is accepted: only the use of a missing part of it is an error.
static HuffmanTable build_table(BitSource *source, const Huffman *code, Arena *arena) {
    uint32_t longest = 0;
    uint32_t space = 0;
    for (uint32_t symbol = 0; symbol < code->size; symbol++) {
        longest = KILN_MAX(longest, code->lengths[symbol]);
        space += code->lengths[symbol] ? 1U << (LONGEST_CODE - code->lengths[symbol]) : 0;
    }
    assert(longest <= LONGEST_CODE); // the stream has no way to say more
    const uint32_t size = 1U << longest;
    uint32_t *entries = KILN_ZEROED(arena, uint32_t, size);
    if (!entries || space > 1U << LONGEST_CODE) {
        return refuse(source);
    }
    kiln_huffman_assign_codes(code);
    for (uint32_t symbol = 0; symbol < code->size; symbol++) {
        const uint32_t length = code->lengths[symbol];
        for (uint32_t at = code->codes[symbol]; length && at < size; at += 1U << length) {
            entries[at] = symbol << 8 | length;
        }
    }
    return (HuffmanTable){entries, size - 1};
}

static bool read_lengths(BitSource *source, const HuffmanTable *table, uint8_t *lengths, uint32_t count) {
    for (uint32_t at = 0; at < count;) {
        const uint32_t symbol = kiln_huffman_take(source, table);
        if (symbol < FEW_ZEROS) {
            lengths[at++] = (uint8_t)symbol;
            continue;
        }
        const uint32_t kind = symbol - FEW_ZEROS;
        const uint32_t run = LENGTH_RUNS[kind].least + kiln_bits_take(source, LENGTH_RUNS[kind].bits);
        const bool repeats = symbol >= FEW_REPEATS;
        if (run > count - at || (repeats && (at == 0 || lengths[at - 1] == 0))) {
            return false;
        }
        memset(lengths + at, repeats ? lengths[at - 1] : 0, run);
        at += run;
    }
    return true;
}

HuffmanTable kiln_huffman_read_table(BitSource *source, Arena *arena) {
    const Huffman code = kiln_huffman_create(kiln_bits_take(source, 14), arena);
    if (code.size == 0) { // nothing more is sent of an empty table
        return NO_CODES;
    }
    const Huffman length_code = kiln_huffman_create(LENGTH_SYMBOLS, arena);
    const uint32_t sent = kiln_bits_take(source, 5);
    if (arena->failed || sent > LENGTH_SYMBOLS) {
        return refuse(source);
    }
    for (uint32_t i = 0; i < sent; i++) {
        length_code.lengths[LENGTH_ORDER[i]] = (uint8_t)kiln_bits_take(source, 3);
    }
    const HuffmanTable table = build_table(source, &length_code, arena);
    return read_lengths(source, &table, code.lengths, code.size) ? build_table(source, &code, arena) : refuse(source);
}
