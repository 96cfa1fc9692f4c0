// Estimates the bits that each symbol will take, as the negative logarithm of its frequency.
#include "ktx2/etc1s/stream.h"

#include <assert.h>
#include <string.h>

// About what a selector takes in the codebook and in its table, which its users share.
static const float ENTRY_BITS = 26;

// Within 0.01 of the logarithm, and the same on every machine.
static float bits_of(float ratio) {
    assert(ratio > 0);
    uint32_t word;
    memcpy(&word, &ratio, sizeof word);
    const float fraction = (float)(word & 0x7FFFFF) / (1 << 23);
    return (float)((int32_t)(word >> 23) - 127) + fraction + 0.345F * fraction * (1 - fraction);
}

bool kiln_prices_guess(Etc1sModel *model) {
    Prices *prices = &model->prices;
    *prices = (Prices){.predictions = {1.5F, 2, 3.5F, 1.5F},
                       .deltas = KILN_ALLOC(&model->arena, float, model->endpoint_count),
                       .selectors = KILN_ZEROED(&model->arena, float, model->selector_count + ETC1S_OVERRUN)};
    for (uint32_t delta = 0; prices->deltas && delta < model->endpoint_count; delta++) {
        prices->deltas[delta] = 4 + bits_of((float)KILN_MIN(delta, model->endpoint_count - delta) + 1);
    }
    for (uint32_t i = 0; prices->selectors && i < model->selector_count; i++) {
        prices->selectors[i] = 1 + bits_of((float)model->selector_count);
    }
    for (uint32_t slot = 0; slot < ETC1S_HISTORY; slot++) {
        prices->history[slot] = 4 + 0.7F * bits_of((float)slot + 1);
    }
    return !model->arena.failed;
}

static float total_of(const Huffman *code) {
    uint32_t total = 1;
    for (uint32_t i = 0; i < code->size; i++) {
        total += code->counts[i];
    }
    return (float)total;
}

static void learn_predictions(const Huffman *code, Prices *prices) {
    float counts[PREDICTION_COUNT] = {1, 1, 1, 1};
    for (uint32_t i = 0; i < ETC1S_PREDICTION_RUN * 4; i++) {
        const uint32_t symbol = i / 4;
        counts[symbol >> i % 4 * 2 & 3] += (float)code->counts[symbol];
    }
    for (size_t from = 0; from < PREDICTION_COUNT; from++) {
        prices->predictions[from] = bits_of((counts[0] + counts[1] + counts[2] + counts[3]) / counts[from]);
    }
}

bool kiln_prices_learn(Etc1sModel *model) {
    Arena scratch = {0};
    Prices *prices = &model->prices;
    const SliceCodes codes = kiln_slice_codes_count(model, &scratch);
    const bool ok = !scratch.failed;
    if (ok) {
        learn_predictions(&codes.predictions, prices);
        const float deltas = total_of(&codes.deltas);
        const float selectors = total_of(&codes.selectors);
        for (uint32_t delta = 0; delta < model->endpoint_count; delta++) {
            prices->deltas[delta] = bits_of(deltas / ((float)codes.deltas.counts[delta] + 0.5F));
        }
        for (uint32_t i = 0; i < model->selector_count; i++) {
            const float count = (float)codes.selectors.counts[i] + 0.5F;
            prices->selectors[i] = bits_of(selectors / count) + ENTRY_BITS / (count + 0.5F);
        }
        for (uint32_t slot = 0; slot < ETC1S_HISTORY; slot++) {
            prices->history[slot] =
                bits_of(selectors / ((float)codes.selectors.counts[model->selector_count + slot] + 1));
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}
