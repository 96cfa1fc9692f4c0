// How much of a model's surface samples each region of a texture.
#pragma once

#include "image/grid.h"

typedef struct Footprint {
    FrameGrid grid;
    EdgeMode edge_x;
    EdgeMode edge_y;
    int64_t *weights; // one for each region, in rows of `grid.columns + 1`
} Footprint;

// The regions of an image of this size: about 8 texels a side, and larger in a large image.
FrameGrid kiln_texture_regions(uint32_t width, uint32_t height);

// Check the arena before use. Set the edge modes before each call that adds to it.
Footprint kiln_footprint_create(FrameGrid grid, Arena *arena);
// Spreads a fraction of the surface over a rectangle of finite UVs, in constant time.
void kiln_footprint_add(const Footprint *footprint, const float low[2], const float high[2], double fraction);
// Call once, after the last addition and before reading the weights.
void kiln_footprint_finish(const Footprint *footprint);

static inline int64_t kiln_footprint_weight(const Footprint *footprint, size_t column, size_t row) {
    return footprint->weights[row * (footprint->grid.columns + 1) + column];
}
