// Builds codes with two queues: van Leeuwen, "On the Construction of Huffman Trees" (1976).
#include "ktx2/etc1s/huffman.h"

#include "ktx2/etc1s/format.h"

#include <assert.h>
#include <stdlib.h>

void kiln_bits_finish(BitWriter *writer) {
    kiln_buffer_append(&writer->out, &writer->pending, (writer->pending_count + 7) / 8);
    writer->pending = writer->pending_count = 0;
}

Huffman kiln_huffman_create(uint32_t size, Arena *arena) {
    return (Huffman){size, KILN_ZEROED(arena, uint32_t, size), KILN_ZEROED(arena, uint8_t, size),
                     KILN_ZEROED(arena, uint16_t, size)};
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// The first `count` weights ascend. Leaves each one's depth in `links`, and returns the greatest.
static uint32_t build_tree(uint32_t *weights, uint32_t *links, uint32_t count) {
    assert(count >= 2);
    uint32_t leaf = 0;
    uint32_t joined = count;
    for (uint32_t added = count; added < 2 * count - 1; added++) {
        weights[added] = 0;
        for (int side = 0; side < 2; side++) {
            const uint32_t taken =
                leaf < count && (joined == added || weights[leaf] <= weights[joined]) ? leaf++ : joined++;
            weights[added] += weights[taken];
            links[taken] = added;
        }
    }
    links[2 * count - 2] = 0;
    uint32_t deepest = 0;
    for (uint32_t node = 2 * count - 2; node-- > 0;) {
        links[node] = links[links[node]] + 1;
        deepest = KILN_MAX(deepest, links[node]);
    }
    return deepest;
}

void kiln_huffman_assign_codes(const Huffman *huffman) {
    uint32_t next[LONGEST_CODE + 2] = {0};
    for (uint32_t symbol = 0; symbol < huffman->size; symbol++) {
        next[huffman->lengths[symbol] + 1] += huffman->lengths[symbol] > 0;
    }
    for (uint32_t length = 1; length <= LONGEST_CODE; length++) {
        next[length] = (next[length - 1] + next[length]) << 1;
    }
    for (uint32_t symbol = 0; symbol < huffman->size; symbol++) {
        const uint32_t code = next[huffman->lengths[symbol]]++;
        for (uint32_t bit = 0; bit < huffman->lengths[symbol]; bit++) {
            huffman->codes[symbol] = (uint16_t)((uint32_t)huffman->codes[symbol] << 1 | (code >> bit & 1));
        }
    }
}

static void build_code(const Huffman *huffman, uint32_t longest, Arena *arena) {
    assert(longest <= LONGEST_CODE && huffman->size <= 1U << longest);
    uint64_t *used = KILN_ALLOC(arena, uint64_t, huffman->size);
    uint32_t *weights = KILN_ALLOC(arena, uint32_t, (size_t)huffman->size * 2);
    uint32_t *depths = KILN_ALLOC(arena, uint32_t, (size_t)huffman->size * 2);
    if (arena->failed) {
        return;
    }
    uint32_t count = 0;
    for (uint32_t symbol = 0; symbol < huffman->size; symbol++) {
        used[count] = (uint64_t)huffman->counts[symbol] << 32 | symbol;
        count += huffman->counts[symbol] > 0;
    }
    // Readers refuse an empty table, and accept an incomplete code only if it has one symbol.
    if (count < 2) {
        uint32_t only = 0;
        while (count && huffman->counts[only] == 0) {
            only++;
        }
        huffman->lengths[only] = 1;
        return;
    }
    qsort(used, count, sizeof *used, compare_keys);
    // Raising the rarest counts makes the tree shallower, and costs the common symbols next to nothing.
    for (uint32_t least = 1, deepest = UINT32_MAX; deepest > longest; least += least / 2 + 1) {
        for (uint32_t i = 0; i < count; i++) {
            weights[i] = KILN_MAX((uint32_t)(used[i] >> 32), least);
        }
        deepest = build_tree(weights, depths, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        huffman->lengths[(uint32_t)used[i]] = (uint8_t)depths[i];
    }
    kiln_huffman_assign_codes(huffman);
}

static void put_lengths(const uint8_t *lengths, uint32_t count, const Huffman *code, BitWriter *writer) {
    for (uint32_t at = 0; at < count;) {
        const bool may_run = lengths[at] == 0 || (at && lengths[at - 1] == lengths[at]);
        const uint32_t kind = lengths[at] ? FEW_REPEATS : FEW_ZEROS;
        const uint32_t many = LENGTH_RUNS[kind + 1 - FEW_ZEROS].least;
        uint32_t run = 1;
        while (may_run && at + run < count && lengths[at + run] == lengths[at] && run < many + 127) {
            run++;
        }
        const uint32_t symbol = run < 3 ? lengths[at] : kind + (run >= many);
        kiln_huffman_put(code, writer, symbol);
        if (writer && run >= 3) {
            kiln_bits_put(writer, run - LENGTH_RUNS[symbol - FEW_ZEROS].least, LENGTH_RUNS[symbol - FEW_ZEROS].bits);
        }
        at += run < 3 ? 1 : run;
    }
}

void kiln_huffman_send_table(const Huffman *huffman, BitWriter *writer, Arena *arena) {
    const Huffman code = kiln_huffman_create(LENGTH_SYMBOLS, arena);
    build_code(huffman, LONGEST_CODE, arena);
    if (arena->failed) {
        return;
    }
    uint32_t count = huffman->size;
    while (count > 1 && huffman->lengths[count - 1] == 0) {
        count--;
    }
    put_lengths(huffman->lengths, count, &code, NULL);
    build_code(&code, LONGEST_LENGTH_CODE, arena);
    uint32_t sent = LENGTH_SYMBOLS;
    while (sent > 1 && code.lengths[LENGTH_ORDER[sent - 1]] == 0) {
        sent--;
    }
    kiln_bits_put(writer, count, 14);
    kiln_bits_put(writer, sent, 5);
    for (uint32_t i = 0; i < sent; i++) {
        kiln_bits_put(writer, code.lengths[LENGTH_ORDER[i]], 3);
    }
    put_lengths(huffman->lengths, count, &code, writer);
}
