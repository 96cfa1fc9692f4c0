// A run of blocks while it is being encoded: what the search and its kernels share.
#pragma once

#include "ktx2/uastc_pack.h"

enum {
    UASTC_CHUNK_BLOCKS = 512,
    UASTC_MAX_TRIALS = 10,
};

// One way to encode a block. Costs are squared errors, summed over texels and channels.
typedef struct UastcTrial {
    uint8_t mode;
    uint8_t plane_channel;
    // What the mode is expected to cost, beyond the distance of texels from its lines:
    float noise;  // from rounding endpoints and texels
    float spread; // from rounding weights, as a share of the variance along the lines
    float charge; // added to its error, for the bytes it takes and for what it loses as BC7
} UastcTrial;

// The trials for one kind of block. Those with two subsets come last.
typedef struct UastcPlan {
    uint32_t channels; // 3 for opaque blocks, or 4
    uint32_t whole_count;
    uint32_t count;
    UastcTrial trials[UASTC_MAX_TRIALS];
} UastcPlan;

// Blocks that wait for a kernel, which takes them one to a lane.
typedef struct UastcQueue {
    uint32_t count;
    uint16_t blocks[UASTC_CHUNK_BLOCKS + 1];
} UastcQueue;

typedef struct UastcChunk {
    const UastcTables *tables;
    uint8_t source[UASTC_CHUNK_BLOCKS][UASTC_TEXELS * 4];
    float estimates[UASTC_MAX_TRIALS][UASTC_CHUNK_BLOCKS];
    uint8_t patterns[UASTC_MAX_TRIALS][UASTC_CHUNK_BLOCKS];
    // The best encoding so far, its cost and its texels.
    UastcBlock best[UASTC_CHUNK_BLOCKS];
    float costs[UASTC_CHUNK_BLOCKS];
    uint8_t decoded[UASTC_CHUNK_BLOCKS][UASTC_TEXELS * 4];
} UastcChunk;

// Fills `estimates` for the plan's trials of one subset.
typedef void UastcEstimateWhole(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan);
// Fills `estimates` and `patterns` for its trials of two subsets.
typedef void UastcEstimateSplit(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan);
// Encodes by one trial, and keeps the result where it costs less than the best.
typedef void UastcFit(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, uint32_t trial);
// Sets one kind of hints in `best`.
typedef void UastcHint(UastcChunk *chunk, const UastcQueue *queue);

UastcEstimateWhole kiln_uastc_estimate_whole_baseline, kiln_uastc_estimate_whole_avx2;
UastcEstimateSplit kiln_uastc_estimate_split_baseline, kiln_uastc_estimate_split_avx2;
UastcFit kiln_uastc_fit_baseline, kiln_uastc_fit_avx2;
UastcHint kiln_uastc_hint_etc_baseline, kiln_uastc_hint_etc_avx2;
UastcHint kiln_uastc_hint_eac_baseline, kiln_uastc_hint_eac_avx2;
