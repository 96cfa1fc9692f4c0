// Which modes each kind of block may try, and how readily.
#pragma once

#include "ktx2/uastc/format.h"

enum {
    UASTC_MAX_TRIALS = 10,
    UASTC_MAX_WHOLE_TRIALS = 8,
    UASTC_MATCH_BITS = 22, // about what Zstandard spends on repeating earlier bytes
    UASTC_EFFORT_COUNT = 4,
};

typedef enum UastcKind {
    UASTC_KIND_COLOR,
    UASTC_KIND_ALPHA,
    UASTC_KIND_GREY,
    UASTC_KIND_GREY_ALPHA = UASTC_KIND_GREY + UASTC_KIND_ALPHA,
    UASTC_KIND_COUNT,
} UastcKind;

// One way to encode a block. Costs are squared errors, summed over texels and channels.
typedef struct UastcTrial {
    uint8_t mode;
    uint8_t plane_channel;
    float charge;         // added to the error, for the bytes that the mode takes and for what it loses as BC7
    float bits;           // what the block is expected to take in the file
    float borrowing_bits; // the same, when it has the weights of an earlier block
    // What the mode is expected to cost, beyond the distance of texels from its lines:
    float noise;  // from rounding endpoints and texels
    float spread; // from rounding weights, as a fraction of the variance along the lines
} UastcTrial;

typedef struct UastcPlan {
    uint32_t channels;    // 3 for opaque blocks, or 4
    uint32_t whole_count; // the trials of one subset, which come first
    uint32_t count;
    UastcTrial trials[UASTC_MAX_TRIALS];
    uint32_t rounds;        // of least squares
    float alpha_importance; // what an error in alpha costs, against one in a colour channel
    float optimism;         // a trial runs when its estimate times this beats the best cost; zero runs them all
    float split_threshold;  // two subsets are considered above this cost
    float bit_price;        // the error that is worth one bit of the file; zero without rate-distortion optimisation
    bool quick_hints;       // spend less on the ETC1 hints
} UastcPlan;

// `effort` is below UASTC_EFFORT_COUNT.
UastcPlan kiln_uastc_plan(UastcKind kind, uint32_t effort, float rdo_strength);
