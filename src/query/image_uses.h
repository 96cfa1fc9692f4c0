// What materials and their samplers say about an image.
#pragma once

#include "image/cutout.h"
#include "image/grid.h"

typedef enum AlphaUse {
    ALPHA_UNUSED,
    ALPHA_OPACITY,
    ALPHA_TESTED, // opacity that is only compared with cutoffs
    ALPHA_DATA,
    ALPHA_USE_COUNT,
} AlphaUse;

static inline bool kiln_is_opacity(AlphaUse alpha) {
    return alpha == ALPHA_OPACITY || alpha == ALPHA_TESTED;
}

typedef struct Recipe {
    TexelKind kind;
    AlphaUse alpha;
    EdgeMode edge_x;
    EdgeMode edge_y;
    uint8_t cutoff;
    Cutoffs cutoffs;
    bool is_nearest;  // some sampler shows single texels
    bool is_blended;  // some sampler blends neighbouring texels
    bool skips_mips;  // every sampler shows single texels of the largest level
    bool is_impostor; // an atlas of frames, which must keep its size and detail
    Grid frames;      // of such an atlas, or zero where they are not known
} Recipe;
