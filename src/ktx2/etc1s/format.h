// Constants of the BasisLZ bitstream, from the KTX 2.0 specification.
#pragma once

#include "base/common.h"

enum {
    ETC1S_PREDICTION_RUN = 256, // the symbol after those for each 2x2 blocks
    ETC1S_MIN_RUN = 3,
    ETC1S_LONG_SELECTOR_RUN = 63,
};

// How a block's endpoint is sent.
typedef enum Prediction {
    FROM_LEFT,
    FROM_ABOVE,
    FROM_ABOVE_LEFT,
    FROM_DELTA,
    PREDICTION_COUNT,
} Prediction;

// Which of three codes sends the change from a five-bit channel.
static inline size_t kiln_etc1s_color_code(uint32_t previous) {
    return (size_t)(previous > 9) + (previous > 21);
}

// A Huffman table is sent as its code lengths.
enum {
    LONGEST_CODE = 16,
    LONGEST_LENGTH_CODE = 7,
    // After the 17 lengths come the symbols for runs of them.
    FEW_ZEROS = 17,
    MANY_ZEROS,
    FEW_REPEATS,
    MANY_REPEATS,
    LENGTH_SYMBOLS,
};

static const uint8_t LENGTH_ORDER[LENGTH_SYMBOLS] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                     11, 4,  12, 3,  13, 2, 14, 1, 15, 16};

// From FEW_ZEROS on.
static const struct {
    uint32_t least;
    uint32_t bits;
} LENGTH_RUNS[] = {{3, 3}, {11, 7}, {3, 2}, {7, 7}};
