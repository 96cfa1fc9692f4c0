// Decides which modes each block tries.
#pragma once

#include "base/machine.h"
#include "ktx2/uastc_chunk.h"

// Each kind has its own modes. The values are sums of the second and third.
typedef enum UastcKind {
    UASTC_KIND_COLOR,
    UASTC_KIND_ALPHA,
    UASTC_KIND_GREY,
    UASTC_KIND_GREY_ALPHA,
    UASTC_KIND_COUNT,
} UastcKind;

// Fills `best`, hints included, for the queued blocks, which are all of one kind.
void kiln_uastc_search(UastcChunk *chunk, const UastcQueue *queue, UastcKind kind, SimdLevel simd);

static inline void kiln_uastc_queue_if(UastcQueue *queue, uint32_t block, bool wanted) {
    queue->blocks[queue->count] = (uint16_t)block;
    queue->count += wanted;
}
