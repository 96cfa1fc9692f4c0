// Writes a slice's blocks in BasisLZ: endpoints by prediction from their neighbours, and selectors through a history.
#include "ktx2/etc1s/history.h"
#include "ktx2/etc1s/stream.h"

#include <assert.h>

typedef struct SliceWriter {
    const Etc1sModel *model;
    const Slice *slice;
    const BlockChoice *choices;
    const SliceCodes *codes;
    BitWriter *writer; // NULL while counting
    History history;
    uint32_t last_endpoint;
    uint32_t last_symbol;
    uint32_t symbols_in_run;   // still to come
    uint32_t selectors_in_run; // still to come
} SliceWriter;

static void put_chunks(BitWriter *writer, uint32_t value, uint32_t bits) {
    for (bool more = writer; more; value >>= bits) {
        more = value >> bits;
        kiln_bits_put(writer, (value & ((1U << bits) - 1)) | (uint32_t)more << bits, bits + 1);
    }
}

// A block beyond the edge reads as whatever keeps a run going.
static Prediction predict(const SliceWriter *stream, uint32_t column, uint32_t row) {
    const size_t columns = stream->slice->columns;
    if (column >= columns || row >= stream->slice->rows) {
        return FROM_LEFT;
    }
    const BlockChoice *choice = stream->choices + row * columns + column;
    if (column && choice[-1].endpoint == choice->endpoint) {
        return FROM_LEFT;
    }
    if (row && (choice - columns)->endpoint == choice->endpoint) {
        return FROM_ABOVE;
    }
    return row && column && (choice - columns - 1)->endpoint == choice->endpoint ? FROM_ABOVE_LEFT : FROM_DELTA;
}

// For the 2x2 blocks numbered `quad`, in rows.
static uint32_t prediction_symbol(const SliceWriter *stream, uint32_t quad) {
    const uint32_t quads_in_row = (stream->slice->columns + 1) / 2;
    uint32_t symbol = 0;
    for (uint32_t i = 0; i < 4; i++) {
        symbol |= (uint32_t)predict(stream, quad % quads_in_row * 2 + i % 2, quad / quads_in_row * 2 + i / 2) << i * 2;
    }
    return symbol;
}

static void send_predictions(SliceWriter *stream, uint32_t quad) {
    if (stream->symbols_in_run) {
        stream->symbols_in_run--;
        return;
    }
    const uint32_t quad_count = (stream->slice->columns + 1) / 2 * ((stream->slice->rows + 1) / 2);
    const uint32_t symbol = prediction_symbol(stream, quad);
    uint32_t run = symbol == stream->last_symbol;
    while (run && quad + run < quad_count && prediction_symbol(stream, quad + run) == symbol) {
        run++;
    }
    kiln_huffman_put(&stream->codes->predictions, stream->writer, run >= ETC1S_MIN_RUN ? ETC1S_PREDICTION_RUN : symbol);
    if (run >= ETC1S_MIN_RUN) {
        put_chunks(stream->writer, run - ETC1S_MIN_RUN, 4);
        stream->symbols_in_run = run - 1;
    }
    stream->last_symbol = symbol;
}

static void send_selector(SliceWriter *stream, uint32_t block) {
    if (stream->selectors_in_run) {
        stream->selectors_in_run--;
        return;
    }
    const uint16_t selector = stream->choices[block].selector;
    const uint32_t slot = kiln_history_send(&stream->history, selector);
    const uint32_t known = stream->model->selector_count;
    uint32_t run = slot == 0;
    while (run && block + run < stream->slice->columns * stream->slice->rows &&
           stream->choices[block + run].selector == selector) {
        run++;
    }
    if (run < ETC1S_MIN_RUN) {
        kiln_huffman_put(&stream->codes->selectors, stream->writer, slot < ETC1S_HISTORY ? known + slot : selector);
        return;
    }
    kiln_huffman_put(&stream->codes->selectors, stream->writer, known + ETC1S_HISTORY);
    kiln_huffman_put(&stream->codes->runs, stream->writer, KILN_MIN(run - ETC1S_MIN_RUN, ETC1S_LONG_SELECTOR_RUN));
    put_chunks(run - ETC1S_MIN_RUN >= ETC1S_LONG_SELECTOR_RUN ? stream->writer : NULL, run - ETC1S_MIN_RUN, 7);
    stream->selectors_in_run = run - 1;
}

void kiln_slice_write(const Etc1sModel *model, const Slice *slice, const SliceCodes *codes, BitWriter *writer) {
    SliceWriter stream = {model, slice, model->choices + slice->first_block, codes, .writer = writer};
    for (uint32_t row = 0, block = 0, quad = 0; row < slice->rows; row++) {
        for (uint32_t column = 0; column < slice->columns; column++, block++) {
            const uint32_t endpoint = stream.choices[block].endpoint;
            if (row % 2 == 0 && column % 2 == 0) {
                send_predictions(&stream, quad++);
            }
            if (predict(&stream, column, row) == FROM_DELTA) {
                kiln_huffman_put(&codes->deltas, writer,
                                 endpoint - stream.last_endpoint +
                                     (endpoint < stream.last_endpoint ? model->endpoint_count : 0));
            }
            stream.last_endpoint = endpoint;
            send_selector(&stream, block);
        }
    }
    assert(stream.symbols_in_run == 0 && stream.selectors_in_run == 0); // no run outlasts its slice
}

SliceCodes kiln_slice_codes_count(const Etc1sModel *model, Arena *arena) {
    const SliceCodes codes = {kiln_huffman_create(ETC1S_PREDICTION_RUN + 1, arena),
                              kiln_huffman_create(model->endpoint_count, arena),
                              kiln_huffman_create(model->selector_count + ETC1S_HISTORY + 1, arena),
                              kiln_huffman_create(ETC1S_LONG_SELECTOR_RUN + 1, arena)};
    for (uint32_t i = 0; !arena->failed && i < model->slice_count; i++) {
        kiln_slice_write(model, &model->slices[i], &codes, NULL);
    }
    return codes;
}

void kiln_slice_codes_write(const SliceCodes *codes, BitWriter *writer, Arena *arena) {
    kiln_huffman_send_table(&codes->predictions, writer, arena);
    kiln_huffman_send_table(&codes->deltas, writer, arena);
    kiln_huffman_send_table(&codes->selectors, writer, arena);
    kiln_huffman_send_table(&codes->runs, writer, arena);
    kiln_bits_put(writer, ETC1S_HISTORY, 13);
    kiln_bits_finish(writer);
}
