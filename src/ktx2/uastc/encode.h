// Encodes one image as UASTC blocks.
#pragma once

#include "base/pool.h"
#include "image/block_error.h"
#include "ktx2/uastc/plan.h"
#include "ktx2/uastc/tables.h"
#include "os/machine.h"

typedef struct UastcOptions {
    uint32_t effort;
    float rdo_strength;
    bool ignore_alpha;
    SimdLevel simd;
} UastcOptions;

typedef struct UastcSummary {
    bool translucent;       // whether any texel is
    uint64_t squared_error; // of red, green and blue, over whole blocks
} UastcSummary;

typedef struct UastcEncoder {
    UastcTables tables;
    UastcPlan plans[UASTC_KIND_COUNT];
    bool ignore_alpha;
    SimdLevel simd;
} UastcEncoder;

void kiln_uastc_encoder_init(UastcEncoder *encoder, UastcOptions options);

static inline size_t kiln_uastc_block_count(const Bitmap *bitmap) {
    return (size_t)((bitmap->width + 3) / 4) * ((bitmap->height + 3) / 4);
}

// Writes the blocks in raster order; those that overhang the image repeat its edge.
// Each block's error goes to `errors`, which may be NULL.
UastcSummary kiln_uastc_encode(Pool *pool, const UastcEncoder *encoder, const Bitmap *bitmap, uint8_t *blocks,
                               bool alpha_is_opacity, BlockError *errors);
