// The third stage of drawing: how much each facet gives to a pixel. A facet is then shaded once for all its samples.
#pragma once

#include "raster/tile.h"

typedef struct Share {
    const Facet *facet;
    float weight; // a pixel's weights add up to its coverage
    float x, y;   // the middle of what is seen, from the facet's first corner
} Share;

// Zero is ready for use.
typedef struct Shares {
    KILN_ARRAY(Share) list;
    TranslucentFragments sorted; // scratch
    bool blends_in_order;        // as in Layers
} Shares;

// Replaces the list with that of a pixel, in a tile that is not empty. False when memory runs out.
bool kiln_shares_find(Shares *shares, const Tile *tile, size_t x, size_t y);
void kiln_shares_free(Shares *shares);
