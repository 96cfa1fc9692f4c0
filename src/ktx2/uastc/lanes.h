// What the UASTC kernels share: a batch of blocks, one to a lane.
#pragma once

#include "base/simd.h"
#include "ktx2/uastc/chunk.h"

// Lanes beyond the end of the queue repeat its last block, and so store the same results again.
typedef struct BlockBatch {
    uint32_t blocks[KILN_LANES];
} BlockBatch;

KILN_INLINE BlockBatch batch_at(const UastcQueue *queue, uint32_t first) {
    BlockBatch batch;
    for (uint32_t lane = 0; lane < KILN_LANES; lane++) {
        batch.blocks[lane] = queue->blocks[KILN_MIN(first + lane, queue->count - 1)];
    }
    return batch;
}

// `rgba` holds the texels of every block of the chunk.
KILN_INLINE void batch_load(const BlockBatch *batch, const void *rgba, VecI texels[UASTC_TEXELS]) {
    const uint8_t *rows[KILN_LANES];
    for (size_t lane = 0; lane < KILN_LANES; lane++) {
        rows[lane] = (const uint8_t *)rgba + (size_t)batch->blocks[lane] * UASTC_TEXELS * 4;
    }
    for (size_t i = 0; i < UASTC_TEXELS; i += 4) {
        vec_load_columns(rows, i * 4, texels + i);
    }
}

KILN_INLINE VecF texel_channel(VecI texel, uint32_t channel) {
    return vec_to_float((VecI)((VecU)texel >> (channel * 8) & 255));
}

KILN_INLINE VecI byte_at(VecI value, uint32_t position) {
    return (VecI)((VecU)value << (position * 8));
}
