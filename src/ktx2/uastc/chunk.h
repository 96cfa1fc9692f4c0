// A run of blocks while it is being encoded: what the search and its kernels share.
#pragma once

#include "ktx2/uastc/pack.h"
#include "ktx2/uastc/plan.h"

enum {
    UASTC_CHUNK_BLOCKS = 512
};

// Blocks that wait for a kernel, which takes them one to a lane.
typedef struct UastcQueue {
    uint32_t count;
    uint16_t blocks[UASTC_CHUNK_BLOCKS + 1];
} UastcQueue;

// Always writes, so that there is no branch to mispredict.
static inline void kiln_uastc_queue_if(UastcQueue *queue, uint32_t block, bool wanted) {
    queue->blocks[queue->count] = (uint16_t)block;
    queue->count += wanted;
}

// The squared error between the texels of two blocks.
static inline uint32_t kiln_uastc_distance(const uint8_t *a, const uint8_t *b) {
    int32_t sum = 0;
    for (size_t i = 0; i < sizeof(uint8_t[UASTC_TEXELS][4]); i++) {
        const int16_t miss = (int16_t)(a[i] - b[i]);
        sum += miss * miss;
    }
    return (uint32_t)sum;
}

typedef struct UastcChunk {
    const UastcTables *tables;
    uint8_t source[UASTC_CHUNK_BLOCKS][UASTC_TEXELS * 4];
    float estimates[UASTC_MAX_TRIALS][UASTC_CHUNK_BLOCKS];
    uint8_t patterns[UASTC_MAX_TRIALS][UASTC_CHUNK_BLOCKS];
    float bit_prices[UASTC_CHUNK_BLOCKS];
    // The best encoding so far, its cost and its texels.
    UastcBlock best[UASTC_CHUNK_BLOCKS];
    float costs[UASTC_CHUNK_BLOCKS];
    uint8_t decoded[UASTC_CHUNK_BLOCKS][UASTC_TEXELS * 4];
} UastcChunk;

// What a trial costs a block, beyond its error.
static inline float kiln_uastc_charge(const UastcChunk *chunk, const UastcTrial *trial, uint32_t block) {
    return trial->charge + trial->bits * chunk->bit_prices[block];
}

// Fills `estimates` for the plan's trials of one subset.
typedef void UastcEstimateWhole(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan);
// Fills `estimates` and `patterns` for its trials of two subsets.
typedef void UastcEstimateSplit(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan);
// Encodes by one trial, and keeps the result where it costs less than the best.
typedef void UastcFit(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, uint32_t trial);
// Each sets one kind of hints in `best`.
typedef void UastcHintEac(UastcChunk *chunk, const UastcQueue *queue);
typedef void UastcHintEtc(UastcChunk *chunk, const UastcQueue *queue, bool quick);

UastcEstimateWhole kiln_uastc_estimate_whole_baseline, kiln_uastc_estimate_whole_avx2;
UastcEstimateSplit kiln_uastc_estimate_split_baseline, kiln_uastc_estimate_split_avx2;
UastcFit kiln_uastc_fit_baseline, kiln_uastc_fit_avx2;
UastcHintEtc kiln_uastc_hint_etc_baseline, kiln_uastc_hint_etc_avx2;
UastcHintEac kiln_uastc_hint_eac_baseline, kiln_uastc_hint_eac_avx2;
