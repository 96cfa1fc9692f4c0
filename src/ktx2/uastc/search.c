// A block is first encoded by the trial with the lowest estimate, and then by each other one whose estimate is below
// the best cost so far. Blocks are queued by trial, so that every lane of a kernel does work that is needed.
#include "ktx2/uastc/search.h"

#include "ktx2/uastc/rdo.h"

#include <assert.h>
#include <float.h>
#include <math.h>

typedef struct Kernels {
    UastcEstimateWhole *estimate_whole;
    UastcEstimateSplit *estimate_split;
    UastcFit *fit;
    UastcHintEtc *hint_etc;
    UastcHintEac *hint_eac;
    UastcFindMatch *match;
} Kernels;

typedef struct Search {
    UastcChunk *chunk;
    const UastcPlan *plan;
    Kernels kernels;
} Search;

static Kernels kernels_for(SimdLevel simd) {
#ifdef __x86_64__
    if (simd == SIMD_AVX2) {
        return (Kernels){kiln_uastc_estimate_whole_avx2, kiln_uastc_estimate_split_avx2, kiln_uastc_fit_avx2,
                         kiln_uastc_hint_etc_avx2,       kiln_uastc_hint_eac_avx2,       kiln_uastc_match_avx2};
    }
#endif
    (void)simd;
    return (Kernels){kiln_uastc_estimate_whole_baseline, kiln_uastc_estimate_split_baseline, kiln_uastc_fit_baseline,
                     kiln_uastc_hint_etc_baseline,       kiln_uastc_hint_eac_baseline,       kiln_uastc_match_baseline};
}

static void fit_likeliest(const Search *search, const UastcQueue *queue) {
    UastcChunk *chunk = search->chunk;
    const UastcPlan *plan = search->plan;
    UastcQueue chosen[UASTC_MAX_TRIALS];
    for (uint32_t t = 0; t < UASTC_MAX_TRIALS; t++) {
        chosen[t].count = 0;
    }
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t block = queue->blocks[i];
        uint32_t best = 0;
        float least = FLT_MAX;
        for (uint32_t t = 0; t < plan->whole_count; t++) {
            const float cost = chunk->estimates[t][block] + kiln_uastc_charge(chunk, &plan->trials[t], block);
            best ^= (best ^ t) & -(uint32_t)(cost < least);
            least = KILN_MIN(cost, least);
        }
        chunk->estimates[best][block] = INFINITY; // never again, whatever the optimism
        chunk->costs[block] = FLT_MAX;
        kiln_uastc_queue_if(&chosen[best], block, true);
    }
    for (uint32_t t = 0; t < plan->whole_count; t++) {
        search->kernels.fit(chunk, &chosen[t], plan, t);
    }
}

static void fit_promising(const Search *search, const UastcQueue *queue, uint32_t trial) {
    UastcChunk *chunk = search->chunk;
    const float optimism = search->plan->optimism;
    UastcQueue promising;
    promising.count = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t block = queue->blocks[i];
        const float charge = kiln_uastc_charge(chunk, &search->plan->trials[trial], block);
        kiln_uastc_queue_if(&promising, block,
                            chunk->estimates[trial][block] * optimism + charge < chunk->costs[block]);
    }
    search->kernels.fit(chunk, &promising, search->plan, trial);
}

// Ranking the patterns is the dearest step, so it is skipped where even a perfect split would gain too little.
static void fit_two_subsets(const Search *search, const UastcQueue *queue) {
    const UastcPlan *plan = search->plan;
    UastcQueue poor;
    poor.count = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t block = queue->blocks[i];
        const float rate = plan->trials[plan->whole_count].bits * search->chunk->bit_prices[block];
        kiln_uastc_queue_if(&poor, block, search->chunk->costs[block] > plan->split_threshold + rate);
    }
    search->kernels.estimate_split(search->chunk, &poor, plan);
    for (uint32_t t = plan->whole_count; t < plan->count; t++) {
        fit_promising(search, &poor, t);
    }
}

static void hint_alpha(const Search *search, const UastcQueue *queue) {
    UastcQueue with_alpha;
    with_alpha.count = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        const uint32_t block = queue->blocks[i];
        kiln_uastc_queue_if(&with_alpha, block, UASTC_MODES[search->chunk->best[block].mode].components != 3);
    }
    search->kernels.hint_eac(search->chunk, &with_alpha);
}

void kiln_uastc_search(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, SimdLevel simd) {
    assert(queue->count <= UASTC_CHUNK_BLOCKS);
    assert(plan->whole_count > 0 && plan->whole_count < plan->count);
    const Search search = {chunk, plan, kernels_for(simd)};
    kiln_uastc_price_bits(chunk, queue, plan);
    search.kernels.estimate_whole(chunk, queue, plan);
    fit_likeliest(&search, queue);
    for (uint32_t t = 0; t < plan->whole_count; t++) {
        fit_promising(&search, queue, t);
    }
    fit_two_subsets(&search, queue);
    if (plan->bit_price > 0) {
        kiln_uastc_reuse(chunk, queue, plan, search.kernels.match);
    }
    search.kernels.hint_etc(chunk, queue, plan->quick_hints);
    hint_alpha(&search, queue);
}
