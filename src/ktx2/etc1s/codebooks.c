// Each codebook entry is sent as its difference from the one before.
#include "ktx2/etc1s/stream.h"

#include <assert.h>

static void put_endpoints(const Etc1sModel *model, const Huffman codes[4], size_t channels, BitWriter *writer) {
    Endpoint before = {.color = {16, 16, 16}};
    for (const Endpoint *endpoint = model->endpoints; endpoint < model->endpoints + model->endpoint_count;
         before = *endpoint++) {
        kiln_huffman_put(&codes[3], writer, (uint32_t)(endpoint->table - before.table) & 7);
        for (size_t channel = 0; channel < channels; channel++) {
            const uint8_t last = before.color[channel];
            kiln_huffman_put(&codes[kiln_etc1s_color_code(last)], writer,
                             (uint32_t)(endpoint->color[channel] - last) & 31);
        }
    }
}

void kiln_endpoints_write(const Etc1sModel *model, BitWriter *writer, Arena *arena) {
    assert(model->endpoint_count > 0);
    const Huffman codes[] = {kiln_huffman_create(32, arena), kiln_huffman_create(32, arena),
                             kiln_huffman_create(32, arena), kiln_huffman_create(8, arena)};
    if (arena->failed) {
        return;
    }
    bool is_grey = true;
    for (uint32_t i = 0; i < model->endpoint_count; i++) {
        const uint8_t *color = model->endpoints[i].color;
        is_grey &= color[0] == color[1] && color[1] == color[2];
    }
    put_endpoints(model, codes, is_grey ? 1 : 3, NULL);
    for (size_t i = 0; i < KILN_COUNT_OF(codes); i++) {
        kiln_huffman_send_table(&codes[i], writer, arena);
    }
    kiln_bits_put(writer, is_grey, 1);
    put_endpoints(model, codes, is_grey ? 1 : 3, writer);
    kiln_bits_finish(writer);
}

static void put_selector_changes(const Etc1sModel *model, const Huffman *code, BitWriter *writer) {
    for (size_t i = 4; i < (size_t)model->selector_count * 4; i++) {
        kiln_huffman_put(code, writer, (model->selectors[i / 4] ^ model->selectors[i / 4 - 1]) >> i % 4 * 8 & 255);
    }
}

void kiln_selectors_write(const Etc1sModel *model, BitWriter *writer, Arena *arena) {
    assert(model->selector_count > 0);
    enum {
        MIN_FOR_A_TABLE = 48
    };
    const bool is_raw = model->selector_count < MIN_FOR_A_TABLE;
    const Huffman code = kiln_huffman_create(256, arena);
    kiln_bits_put(writer, (uint32_t)is_raw << 2, 3);
    if (!is_raw && !arena->failed) {
        put_selector_changes(model, &code, NULL);
        kiln_huffman_send_table(&code, writer, arena);
    }
    for (uint32_t i = 0; i < (is_raw ? model->selector_count : 1); i++) {
        kiln_bits_put(writer, model->selectors[i], 32);
    }
    if (!is_raw && !arena->failed) {
        put_selector_changes(model, &code, writer);
    }
    kiln_bits_finish(writer);
}
