// Fills the texels of a square texture whose centres a triangle covers. Pictures of models are drawn by raster/fill.h.
#pragma once

#include "base/common.h"

// Whether a texel centre that lies exactly at a triangle's greatest v is covered.
typedef enum FillRule {
    FILL_HALF_OPEN,
    FILL_CLOSED,
} FillRule;

// `texels` has `side` by `side` items of four bytes. Parts of the triangle outside the unit square are clipped.
void kiln_fill_texels(const float *const uvs[3], FillRule rule, uint32_t value, uint32_t side, void *texels);
