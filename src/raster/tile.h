// The second stage of drawing: what each sample of a tile sees. Nothing is shaded yet, so hidden surfaces cost little.
#pragma once

#include "base/array.h"
#include "raster/facets.h"

typedef enum Opacity {
    OPACITY_BLENDED,
    OPACITY_TRANSMITTED, // blended, and a material with transmission hides nothing
    OPACITY_CUT,         // blended surfaces are cut out at half opacity
    OPACITY_IGNORED,     // everything is opaque
} Opacity;

// A translucent surface at one sample.
typedef struct TranslucentFragment {
    uint32_t facet; // of the tile's
    float depth;
    float alpha;
    uint32_t previous; // the one drawn before it at that sample, or KILN_NONE
} TranslucentFragment;

typedef KILN_ARRAY(TranslucentFragment) TranslucentFragments;

typedef struct Tile {
    const Raster *raster;
    uint32_t index;
    FacetRange patch;
    bool is_empty; // then the rest is not set
    const Facet *const *facets;
    // By row, KILN_TILE_SIDE apart, and with room for a vector that starts at the last sample.
    uint32_t nearest[KILN_TILE_SAMPLES + 4]; // of the facets, that is opaque there; or KILN_NONE
    float depths[KILN_TILE_SAMPLES + 4];
    uint32_t last_fragments[KILN_TILE_SAMPLES]; // set only if there are translucent fragments
    TranslucentFragments fragments;
} Tile;

// False when memory runs out.
typedef bool TileReader(void *context, const Tile *tile);

// Draws each tile, and hands it to `read` on any thread. False when memory runs out.
bool kiln_tiles_draw(Pool *pool, const Raster *raster, Opacity opacity, TileReader *read, void *context);

// The pixels of a tile.
static inline FacetRange kiln_tile_pixels(const Tile *tile) {
    const uint16_t side = (uint16_t)tile->raster->shot.supersampling;
    return (FacetRange){tile->patch.left / side, tile->patch.top / side, tile->patch.right / side,
                        tile->patch.bottom / side};
}

// The index of a pixel's top left sample.
static inline size_t kiln_tile_sample(const Tile *tile, size_t x, size_t y) {
    const size_t side = tile->raster->shot.supersampling;
    return (y * side - tile->patch.top) * KILN_TILE_SIDE + x * side - tile->patch.left;
}
