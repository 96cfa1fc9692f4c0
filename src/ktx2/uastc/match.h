// Finds, among the weights of recent blocks, those that suit a block best.
#pragma once

#include "ktx2/uastc/format.h"

enum {
    UASTC_HISTORY = 64,      // the sets of weights that are kept for each trial
    UASTC_HISTORY_GROUP = 8, // a multiple of every vector width
};

// Weights less their mean, scaled to length one, so that a product with texels gives the variance that they explain.
typedef struct UastcHistory {
    float units[2][UASTC_TEXELS][UASTC_HISTORY]; // by plane, texel and slot; zero up to the end of the last group
    uint16_t blocks[UASTC_HISTORY];
    uint32_t added;
} UastcHistory;

typedef struct UastcSamples {
    float values[4][UASTC_TEXELS]; // by channel, less their mean
    float means[4];
    float variance; // summed over texels and channels
    uint32_t channels;
} UastcSamples;

typedef struct UastcMatch {
    uint32_t slot;
    float residual; // the squared error with ideal endpoints
} UastcMatch;

// `plane_channel` is KILN_NONE for one plane. The history is not empty. Ties go to the lowest slot.
typedef UastcMatch UastcFindMatch(const UastcHistory *history, const UastcSamples *samples, uint32_t plane_channel);

UastcFindMatch kiln_uastc_match_baseline, kiln_uastc_match_avx2;
