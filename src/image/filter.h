// The weights that resample one axis.
#pragma once

#include "image/mips.h"

enum {
    KILN_FILTER_LOBES = 3,
    KILN_FILTER_MAX_SHRINK = 3, // the last step of an odd mip chain, from 3 texels to 1
    KILN_FILTER_MAX_TAPS = 2 * KILN_FILTER_LOBES * KILN_FILTER_MAX_SHRINK,
};

// The texel from 0 to `size` - 1 that a position on an axis reads.
static inline uint32_t kiln_wrap_texel(int32_t texel, int32_t size, EdgeMode mode) {
    if (mode == EDGE_CLAMP) {
        return (uint32_t)KILN_MIN(KILN_MAX(texel, 0), size - 1);
    }
    const int32_t period = mode == EDGE_MIRROR ? size * 2 : size;
    const int32_t rest = period & (period - 1) ? texel % period : texel & (period - 1);
    const int32_t phase = rest < 0 ? rest + period : rest;
    return (uint32_t)(phase < size ? phase : period - 1 - phase);
}

// Output texel i is the sum over t < taps of weights[i * taps + t] * input[source[first[i] + t]]. `source` extends the
// input past both ends by the edge mode, so that kernels need not know of edges.
typedef struct AxisFilter {
    uint32_t taps;
    const uint32_t *first; // never decreases
    const float *weights;
    const uint32_t *source;
} AxisFilter;

// `from` is at most KILN_FILTER_MAX_SHRINK times `to`. False when memory runs out.
bool kiln_filter_plan(Arena *arena, uint32_t from, uint32_t to, EdgeMode edge, AxisFilter *filter);
// The same with a box, which takes nothing from outside the output texel. `from` is at least `to`.
bool kiln_filter_plan_box(Arena *arena, uint32_t from, uint32_t to, AxisFilter *filter);
