#include "ktx2/etc1s/decode.h"
#include "ktx2/etc1s/model.h"

static Shades shades_of(const Endpoint *endpoint) {
    Shades shades;
    for (uint32_t step = 0; step < 4; step++) {
        shades.rgba[step] = 0xFF000000;
        for (size_t channel = 0; channel < 3; channel++) {
            shades.rgba[step] |= (uint32_t)kiln_endpoint_channel(endpoint, step, channel) << channel * 8;
        }
    }
    return shades;
}

static void read_endpoints(BitSource *source, Codebooks *books, Arena *arena) {
    HuffmanTable codes[4]; // three for colours, and one for tables
    for (size_t i = 0; i < KILN_COUNT_OF(codes); i++) {
        codes[i] = kiln_huffman_read_table(source, arena);
    }
    const bool is_grey = kiln_bits_take(source, 1);
    Endpoint endpoint = {.color = {16, 16, 16}};
    uint8_t *color = endpoint.color;
    for (uint32_t i = 0; i < books->endpoint_count; i++) {
        endpoint.table = (endpoint.table + kiln_huffman_take(source, &codes[3])) & 7;
        for (size_t channel = 0; channel < (is_grey ? 1 : 3); channel++) {
            const HuffmanTable *code = &codes[kiln_etc1s_color_code(color[channel])];
            color[channel] = (color[channel] + kiln_huffman_take(source, code)) & 31;
        }
        if (is_grey) {
            color[1] = color[2] = color[0];
        }
        books->endpoints[i] = shades_of(&endpoint);
    }
}

static void read_selectors(BitSource *source, Codebooks *books, Arena *arena) {
    source->invalid |= kiln_bits_take(source, 2) != 0; // reserved
    const bool is_raw = kiln_bits_take(source, 1);
    const HuffmanTable code = is_raw ? (HuffmanTable){0} : kiln_huffman_read_table(source, arena);
    for (uint32_t i = 0; i < books->selector_count; i++) {
        const bool is_change = !is_raw && i > 0;
        uint32_t selector = is_change ? books->selectors[i - 1] : 0;
        for (uint32_t row = 0; row < 4; row++) {
            selector ^= (is_change ? kiln_huffman_take(source, &code) & 255 : kiln_bits_take(source, 8)) << row * 8;
        }
        books->selectors[i] = selector;
    }
}

static void read_slice_codes(BitSource *source, Codebooks *books, Arena *arena) {
    books->predictions = kiln_huffman_read_table(source, arena);
    books->deltas = kiln_huffman_read_table(source, arena);
    books->selector_symbols = kiln_huffman_read_table(source, arena);
    books->runs = kiln_huffman_read_table(source, arena);
    books->history_size = kiln_bits_take(source, ETC1S_HISTORY_SIZE_BITS);
}

static bool read_parts(const Ktx2File *file, Codebooks *books, Arena *arena, Failure *failure) {
    static const struct {
        const char *name;
        void (*read)(BitSource *source, Codebooks *books, Arena *arena);
    } PARTS[] = {{"endpoints", read_endpoints}, {"selectors", read_selectors}, {"Huffman tables", read_slice_codes}};
    const Bytes data = file->global_data;
    size_t at = ETC1S_GLOBAL_HEADER_BYTES + (size_t)KILN_MAX(file->level_count, 1) * ETC1S_IMAGE_ENTRY_BYTES;
    for (size_t i = 0; i < KILN_COUNT_OF(PARTS); i++) {
        const size_t size = kiln_load_u32(data.data + 4 + i * 4);
        if (at > data.size || size > data.size - at) {
            return kiln_fail(failure, "its BasisLZ %s are cut short", PARTS[i].name);
        }
        BitSource source = {.bytes = {data.data + at, size}};
        PARTS[i].read(&source, books, arena);
        if (!kiln_bits_are_sound(&source)) {
            return arena->failed ? kiln_fail_memory(failure)
                                 : kiln_fail(failure, "its BasisLZ %s are damaged", PARTS[i].name);
        }
        at += size;
    }
    return true;
}

const Codebooks *kiln_etc1s_read_codebooks(const Ktx2File *file, Arena *arena, Failure *failure) {
    const Bytes data = file->global_data;
    const uint32_t counts = data.size < ETC1S_GLOBAL_HEADER_BYTES ? 0 : kiln_load_u32(data.data);
    Codebooks books = {.endpoint_count = counts & 0xFFFF, .selector_count = counts >> 16};
    if (books.endpoint_count == 0 || books.selector_count == 0) {
        kiln_fail(failure, "it has no BasisLZ codebooks");
        return NULL;
    }
    books.endpoints = KILN_ALLOC(arena, Shades, books.endpoint_count);
    books.selectors = KILN_ALLOC(arena, uint32_t, books.selector_count);
    Codebooks *kept = KILN_COPY(arena, Codebooks, &books, 1);
    if (arena->failed) {
        kiln_fail_memory(failure);
        return NULL;
    }
    return read_parts(file, kept, arena, failure) ? kept : NULL;
}
