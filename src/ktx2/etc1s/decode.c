// Reads the codebooks and slices of BasisLZ, as the KTX 2.0 specification defines them.
#include "ktx2/etc1s/decode.h"

#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <string.h>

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
        books->endpoints[i] = kiln_endpoint_colors(&endpoint, 0xFF);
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
    books.endpoints = KILN_ALLOC(arena, EndpointColors, books.endpoint_count);
    books.selectors = KILN_ALLOC(arena, uint32_t, books.selector_count);
    Codebooks *kept = KILN_COPY(arena, Codebooks, &books, 1);
    if (arena->failed) {
        kiln_fail_memory(failure);
        return NULL;
    }
    return read_parts(file, kept, arena, failure) ? kept : NULL;
}

enum {
    IMAGE_IS_P_FRAME = 2
};

typedef struct SliceReader {
    const Codebooks *books;
    BitSource source;
    uint8_t *predictions; // of each 2x2 blocks of this pair of rows
    uint16_t *endpoints;  // of this row, as far as it has come, and then of the row above
    uint16_t *history;
    uint32_t next_slot;
    uint32_t last_endpoint;
    uint32_t above_left;
    uint32_t last_symbol;
    uint64_t symbols_in_run;   // still to come
    uint64_t selectors_in_run; // still to come
} SliceReader;

static uint64_t take_chunks(BitSource *source, uint32_t bits) {
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        value |= (uint64_t)kiln_bits_take(source, bits) << shift;
        if (!kiln_bits_take(source, 1)) {
            return value;
        }
    }
    source->invalid = true;
    return 0;
}

static uint8_t take_predictions(SliceReader *reader) {
    if (reader->symbols_in_run) {
        reader->symbols_in_run--;
        return (uint8_t)reader->last_symbol;
    }
    const uint32_t symbol = kiln_huffman_take(&reader->source, &reader->books->predictions);
    if (symbol == ETC1S_PREDICTION_RUN) {
        reader->symbols_in_run = take_chunks(&reader->source, 4) + ETC1S_MIN_RUN - 1;
    } else {
        reader->last_symbol = symbol;
    }
    return (uint8_t)reader->last_symbol;
}

// This and the next give a valid index even from a damaged stream.
static uint32_t take_endpoint(SliceReader *reader, uint32_t column, uint32_t row) {
    if ((column | row) % 2 == 0) {
        reader->predictions[column / 2] = take_predictions(reader);
    }
    const uint32_t prediction = (uint32_t)reader->predictions[column / 2] >> (row % 2 * 4 + column % 2 * 2) & 3;
    const uint32_t neighbors[] = {reader->last_endpoint, reader->endpoints[column], reader->above_left};
    uint32_t endpoint;
    if (prediction == FROM_DELTA) {
        const uint32_t count = reader->books->endpoint_count;
        endpoint = reader->last_endpoint + kiln_huffman_take(&reader->source, &reader->books->deltas);
        endpoint -= endpoint >= count ? count : 0;
        if (endpoint >= count) {
            reader->source.invalid = true;
            endpoint = 0;
        }
    } else {
        reader->source.invalid |= (column == 0 && prediction != FROM_ABOVE) || (row == 0 && prediction != FROM_LEFT);
        endpoint = neighbors[prediction];
    }
    reader->above_left = neighbors[FROM_ABOVE];
    reader->last_endpoint = reader->endpoints[column] = (uint16_t)endpoint;
    return endpoint;
}

static uint32_t take_selector(SliceReader *reader) {
    const Codebooks *books = reader->books;
    uint16_t *history = reader->history;
    if (reader->selectors_in_run) {
        reader->selectors_in_run--;
        return history[0];
    }
    const uint32_t symbol = kiln_huffman_take(&reader->source, &books->selector_symbols);
    if (symbol < books->selector_count) {
        history[reader->next_slot++] = (uint16_t)symbol;
        reader->next_slot = reader->next_slot < books->history_size ? reader->next_slot : books->history_size / 2;
        return symbol;
    }
    const uint32_t slot = symbol - books->selector_count;
    if (slot < books->history_size) {
        const uint16_t selector = history[slot];
        history[slot] = history[slot / 2];
        history[slot / 2] = selector;
        return selector;
    }
    reader->source.invalid |= slot > books->history_size || books->history_size == 0;
    const uint32_t run = kiln_huffman_take(&reader->source, &books->runs);
    reader->selectors_in_run =
        (run == ETC1S_LONG_SELECTOR_RUN ? take_chunks(&reader->source, 7) : run) + ETC1S_MIN_RUN - 1;
    return history[0];
}

// An alpha slice is grey, and transcoders take its green.
static inline void write_block(const EndpointColors *colors, uint32_t selector, bool is_alpha, uint8_t *corner,
                               size_t stride, size_t width, size_t height) {
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const uint32_t rgba = colors->rgba[selector >> (y * 8 + x * 2) & 3];
            if (is_alpha) {
                corner[y * stride + x * 4 + 3] = (uint8_t)(rgba >> 8);
            } else {
                memcpy(corner + y * stride + x * 4, &rgba, 4);
            }
        }
    }
}

static void read_row(SliceReader *reader, uint32_t row, bool is_alpha, Bitmap bitmap) {
    const size_t stride = (size_t)bitmap.width * 4;
    const size_t height = KILN_MIN(bitmap.height - row * 4, 4);
    uint8_t *corner = bitmap.rgba + (size_t)row * 4 * stride;
    for (uint32_t column = 0; column * 4 < bitmap.width; column++, corner += 16) {
        const EndpointColors colors = reader->books->endpoints[take_endpoint(reader, column, row)];
        const uint32_t selector = reader->books->selectors[take_selector(reader)];
        const size_t width = KILN_MIN(bitmap.width - column * 4, 4);
        if (width == 4 && height == 4) { // constant sides let the loops unroll
            write_block(&colors, selector, is_alpha, corner, stride, 4, 4);
        } else {
            write_block(&colors, selector, is_alpha, corner, stride, width, height);
        }
    }
}

static bool decode_slice(const Codebooks *books, Bytes slice, bool is_alpha, const Bitmap *bitmap, Arena *scratch) {
    assert(books->endpoint_count > 0 && books->selector_count > 0); // damage reads as entry 0
    const size_t columns = (bitmap->width + 3) / 4;
    SliceReader reader = {
        .books = books,
        .source = {.bytes = slice},
        .predictions = KILN_ZEROED(scratch, uint8_t, (columns + 1) / 2),
        .endpoints = KILN_ZEROED(scratch, uint16_t, columns),
        .history = KILN_ZEROED(scratch, uint16_t, KILN_MAX(books->history_size, 1)),
        .next_slot = books->history_size / 2,
    };
    bool ok = !scratch->failed;
    for (uint32_t row = 0; ok && row * 4 < bitmap->height; row++) {
        read_row(&reader, row, is_alpha, *bitmap);
        ok = kiln_bits_are_sound(&reader.source);
    }
    return ok;
}

bool kiln_etc1s_decode_level(const Ktx2File *file, const Codebooks *codebooks, uint32_t level, const Bitmap *bitmap,
                             Failure *failure) {
    assert(level < KILN_MAX(file->level_count, 1));
    const uint8_t *entry = file->global_data.data + ETC1S_GLOBAL_HEADER_BYTES + (size_t)level * ETC1S_IMAGE_ENTRY_BYTES;
    if (kiln_load_u32(entry) & IMAGE_IS_P_FRAME) {
        return kiln_fail(failure, "it is a frame of a video, and only single 2D textures are supported");
    }
    const Bytes stored = file->levels[level].stored;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < (file->descriptor.sample_count > 1 ? 2 : 1); i++) {
        const size_t offset = kiln_load_u32(entry + 4 + i * 8);
        const size_t size = kiln_load_u32(entry + 8 + i * 8);
        ok = offset <= stored.size && size <= stored.size - offset &&
             decode_slice(codebooks, (Bytes){stored.data + offset, size}, i == 1, bitmap, &scratch);
    }
    const bool out_of_memory = scratch.failed;
    kiln_arena_free(&scratch);
    return out_of_memory ? kiln_fail_memory(failure)
                         : ok || kiln_fail(failure, "the BasisLZ data of level %u is damaged", level);
}
