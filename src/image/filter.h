// The weights that resample one axis: a three-lobed Lanczos window (Duchon, "Lanczos Filtering in One and Two
// Dimensions", 1979), or a box.
#pragma once

#include "image/mips.h"

enum {
    KILN_FILTER_LOBES = 3,
    KILN_FILTER_MAX_SHRINK = 3, // the last step of an odd mip chain, from 3 texels to 1
    KILN_FILTER_MAX_TAPS = 2 * KILN_FILTER_LOBES * KILN_FILTER_MAX_SHRINK,
};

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
