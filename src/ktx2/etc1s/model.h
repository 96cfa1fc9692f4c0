// An image on its way to ETC1S: two codebooks, and each block's choice from them.
#pragma once

#include "base/buckets.h"
#include "ktx2/etc1s/cluster.h"
#include "ktx2/etc1s/format.h"
#include "ktx2/ktx2.h"

enum {
    ETC1S_MAX_SLICES = 30,
    ETC1S_HISTORY = 64,
    ETC1S_NEIGHBOURS = 10,
    ETC1S_FEATURES = 4,
    ETC1S_OVERRUN = 8,        // entries that a vector may read past the last selector or its price
    ETC1S_FLAT_SELECTORS = 4, // the first ones, which give all texels one step
};

// The colour or the alpha of one level.
typedef struct Slice {
    const Bitmap *bitmap;
    bool is_alpha;
    uint32_t columns;
    uint32_t rows;
    uint32_t first_block;
} Slice;

// Maps colours to a space where error is Euclidean distance, and where grey runs along the first axis alone.
typedef struct Metric {
    float axes[3][3];
} Metric;

typedef struct Endpoint {
    uint8_t color[3]; // five bits each
    uint8_t table;
    bool is_grey;        // must stay so, as alpha uses it
    float palette[4][3]; // clamped, in the metric's space
} Endpoint;

typedef struct BlockChoice {
    uint16_t endpoint;
    uint16_t selector;
    uint16_t leaf; // of the endpoint tree
} BlockChoice;

// Estimated bits.
typedef struct Prices {
    float predictions[PREDICTION_COUNT];
    float history[ETC1S_HISTORY];
    float *deltas;
    float *selectors;
} Prices;

// Selectors that are alike, searched together.
typedef struct SelectorGroups {
    uint32_t count;  // a multiple of 8; the last may be empty
    uint32_t *first; // for each, and one past the last
    float *centres;  // `count` for each of the 16 texels, then their squared lengths
} SelectorGroups;

typedef struct Etc1sModel {
    Pool *pool;
    const struct Etc1sKernels *kernels;
    Arena arena;
    Metric metric;
    Slice slices[ETC1S_MAX_SLICES];
    uint32_t slice_count;
    uint32_t block_count;
    BlockChoice *choices;

    Clusters endpoint_tree;
    Endpoint *endpoints;
    uint32_t endpoint_count;
    uint16_t (*neighbours)[ETC1S_NEIGHBOURS]; // for each leaf, the endpoints worth trying

    uint32_t *selectors; // two bits for each texel, from the first
    uint32_t selector_count;
    SelectorGroups groups;

    Prices prices;
    float typical_error;
    float rate_weight; // the fraction of a block's error that a bit is worth
} Etc1sModel;

typedef struct BlockStrip {
    const Slice *slice;
    uint32_t first_row;
    uint32_t end_row;
} BlockStrip;

// What decides the best palette for some texels with their selectors: for each step, its texels' count and sum.
typedef struct StepSums {
    float counts[4];
    float sums[4][3];
} StepSums;

typedef struct Etc1sKernels {
    // Mean colour and spread of luma.
    void (*describe)(const Etc1sModel *model, uint32_t block, float features[ETC1S_FEATURES]);
    // The best endpoint for these blocks, with free selectors.
    Endpoint (*fit)(const Etc1sModel *model, const uint32_t *blocks, uint32_t count,
                    const float centre[ETC1S_FEATURES]);
    // Where each texel lies between the ends of the block's best palette, from -1 to 1. Returns the error with free
    // selectors, and sets the weight of the pattern.
    float (*shape)(const Etc1sModel *model, uint32_t block, float pattern[16], float *weight);
    // Chooses endpoints and selectors by error plus price.
    void (*choose)(const Etc1sModel *model, const BlockStrip *strip);
    // With the choices of these blocks as they are, improve one codebook entry.
    void (*refit_endpoint)(const Etc1sModel *model, const uint32_t *blocks, uint32_t count, Endpoint *endpoint);
    uint32_t (*refit_selector)(const Etc1sModel *model, const uint32_t *blocks, uint32_t count);
} Etc1sKernels;

extern const Etc1sKernels kiln_etc1s_kernels_baseline;
extern const Etc1sKernels kiln_etc1s_kernels_avx2;

static inline const Slice *kiln_slice_of(const Etc1sModel *model, uint32_t block) {
    const Slice *slice = model->slices;
    while (block - slice->first_block >= slice->columns * slice->rows) {
        slice++;
    }
    return slice;
}

// `block` counts from the slice's first. One that overhangs the image repeats its edge.
static inline const uint8_t *kiln_slice_texel(const Slice *slice, size_t block, size_t texel) {
    const Bitmap *bitmap = slice->bitmap;
    const size_t x = KILN_MIN(block % slice->columns * 4 + texel % 4, bitmap->width - 1);
    const size_t y = KILN_MIN(block / slice->columns * 4 + texel / 4, bitmap->height - 1);
    return bitmap->rgba + (y * bitmap->width + x) * 4;
}

// The texel of each of an endpoint's steps.
typedef struct EndpointColors {
    uint32_t rgba[4];
} EndpointColors;

EndpointColors kiln_endpoint_colors(const Endpoint *endpoint, uint8_t alpha);
void kiln_endpoint_update(Endpoint *endpoint, const Metric *metric);
// Walks the lattice of colours, and of tables if `may_change_table`, while the error falls. Returns it, less a
// constant.
float kiln_endpoint_climb(Endpoint *endpoint, const Metric *metric, const StepSums *sums, bool may_change_table);

// Up to `most` blocks, spread evenly over all. Check the model's arena.
const uint32_t *kiln_etc1s_sample(Etc1sModel *model, uint32_t most, uint32_t *count);

// Trains both codebooks and chooses from them. The model starts with only its pool set.
bool kiln_etc1s_fit(Etc1sModel *model, const Bitmap *levels, uint32_t level_count, const Ktx2Settings *settings);

// The stages. They and the above return false when memory runs out.
bool kiln_etc1s_train_endpoints(Etc1sModel *model, uint32_t goal);
bool kiln_etc1s_train_selectors(Etc1sModel *model, uint32_t goal);
bool kiln_prices_guess(Etc1sModel *model);
bool kiln_prices_learn(Etc1sModel *model); // from the choices as they stand
bool kiln_etc1s_refit(Etc1sModel *model);
bool kiln_etc1s_keep_hard_alpha(Etc1sModel *model);
// Merges equal entries, drops unused ones, and renumbers the choices.
bool kiln_etc1s_prune(Etc1sModel *model);
