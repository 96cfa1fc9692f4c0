#include "ktx2/etc1s/decode.h"
#include "ktx2/etc1s/format.h"

#include <string.h>

enum {
    IMAGE_IS_P_FRAME = 2
};

typedef struct Receiver {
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
} Receiver;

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

static uint8_t take_predictions(Receiver *receiver) {
    if (receiver->symbols_in_run) {
        receiver->symbols_in_run--;
        return (uint8_t)receiver->last_symbol;
    }
    const uint32_t symbol = kiln_huffman_take(&receiver->source, &receiver->books->predictions);
    if (symbol == ETC1S_PREDICTION_RUN) {
        receiver->symbols_in_run = take_chunks(&receiver->source, 4) + ETC1S_MIN_RUN - 1;
    } else {
        receiver->last_symbol = symbol;
    }
    return (uint8_t)receiver->last_symbol;
}

// This and the next give a valid index even from a damaged stream.
static uint32_t take_endpoint(Receiver *receiver, uint32_t column, uint32_t row) {
    if ((column | row) % 2 == 0) {
        receiver->predictions[column / 2] = take_predictions(receiver);
    }
    const uint32_t prediction = (uint32_t)receiver->predictions[column / 2] >> (row % 2 * 4 + column % 2 * 2) & 3;
    const uint32_t neighbors[] = {receiver->last_endpoint, receiver->endpoints[column], receiver->above_left};
    uint32_t endpoint;
    if (prediction == FROM_DELTA) {
        const uint32_t count = receiver->books->endpoint_count;
        endpoint = receiver->last_endpoint + kiln_huffman_take(&receiver->source, &receiver->books->deltas);
        endpoint -= endpoint >= count ? count : 0;
        if (endpoint >= count) {
            receiver->source.invalid = true;
            endpoint = 0;
        }
    } else {
        receiver->source.invalid |= (column == 0 && prediction != FROM_ABOVE) || (row == 0 && prediction != FROM_LEFT);
        endpoint = neighbors[prediction];
    }
    receiver->above_left = neighbors[FROM_ABOVE];
    receiver->last_endpoint = receiver->endpoints[column] = (uint16_t)endpoint;
    return endpoint;
}

static uint32_t take_selector(Receiver *receiver) {
    const Codebooks *books = receiver->books;
    uint16_t *history = receiver->history;
    if (receiver->selectors_in_run) {
        receiver->selectors_in_run--;
        return history[0];
    }
    const uint32_t symbol = kiln_huffman_take(&receiver->source, &books->selector_symbols);
    if (symbol < books->selector_count) {
        history[receiver->next_slot++] = (uint16_t)symbol;
        receiver->next_slot = receiver->next_slot < books->history_size ? receiver->next_slot : books->history_size / 2;
        return symbol;
    }
    const uint32_t slot = symbol - books->selector_count;
    if (slot < books->history_size) {
        const uint16_t selector = history[slot];
        history[slot] = history[slot / 2];
        history[slot / 2] = selector;
        return selector;
    }
    receiver->source.invalid |= slot > books->history_size || books->history_size == 0;
    const uint32_t run = kiln_huffman_take(&receiver->source, &books->runs);
    receiver->selectors_in_run =
        (run == ETC1S_LONG_SELECTOR_RUN ? take_chunks(&receiver->source, 7) : run) + ETC1S_MIN_RUN - 1;
    return history[0];
}

// An alpha slice is grey, and transcoders take its green.
static inline void paint(const Shades *shades, uint32_t selector, bool is_alpha, uint8_t *corner, size_t stride,
                         size_t width, size_t height) {
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const uint32_t rgba = shades->rgba[selector >> (y * 8 + x * 2) & 3];
            if (is_alpha) {
                corner[y * stride + x * 4 + 3] = (uint8_t)(rgba >> 8);
            } else {
                memcpy(corner + y * stride + x * 4, &rgba, 4);
            }
        }
    }
}

static void receive_row(Receiver *receiver, uint32_t row, bool is_alpha, Bitmap bitmap) {
    const size_t stride = (size_t)bitmap.width * 4;
    const size_t height = KILN_MIN(bitmap.height - row * 4, 4);
    uint8_t *corner = bitmap.rgba + (size_t)row * 4 * stride;
    for (uint32_t column = 0; column * 4 < bitmap.width; column++, corner += 16) {
        const Shades shades = receiver->books->endpoints[take_endpoint(receiver, column, row)];
        const uint32_t selector = receiver->books->selectors[take_selector(receiver)];
        const size_t width = KILN_MIN(bitmap.width - column * 4, 4);
        if (width == 4 && height == 4) { // constant sides let the loops unroll
            paint(&shades, selector, is_alpha, corner, stride, 4, 4);
        } else {
            paint(&shades, selector, is_alpha, corner, stride, width, height);
        }
    }
}

static bool decode_slice(const Codebooks *books, Bytes slice, bool is_alpha, const Bitmap *bitmap, Arena *scratch) {
    const size_t columns = (bitmap->width + 3) / 4;
    Receiver receiver = {
        .books = books,
        .source = {.bytes = slice},
        .predictions = KILN_ZEROED(scratch, uint8_t, (columns + 1) / 2),
        .endpoints = KILN_ZEROED(scratch, uint16_t, columns),
        .history = KILN_ZEROED(scratch, uint16_t, KILN_MAX(books->history_size, 1)),
        .next_slot = books->history_size / 2,
    };
    bool ok = !scratch->failed;
    for (uint32_t row = 0; ok && row * 4 < bitmap->height; row++) {
        receive_row(&receiver, row, is_alpha, *bitmap);
        ok = kiln_bits_are_sound(&receiver.source);
    }
    return ok;
}

bool kiln_etc1s_decode_level(const Ktx2File *file, const Codebooks *codebooks, uint32_t level, const Bitmap *bitmap,
                             Failure *failure) {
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
