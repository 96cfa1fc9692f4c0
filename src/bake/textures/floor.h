// The quality floor: what a texture may lose, in terms of what a player sees.
#pragma once

#include "bake/textures/candidate.h"

// How meshes sample an image. Zero stands for a surface that shows all of it evenly.
typedef struct Sampling {
    const Footprint *footprint; // NULL for all of the image
    bool looks_up_colors;       // much of the surface takes flat colours from single texels
    bool only_looks_up;         // each triangle takes one point, and so never a mip
    bool only_hits_centres;     // and that is a texel's centre, where no sampler blends
} Sampling;

typedef struct QualityFloor {
    TexelKind kind;
    Sampling sampling;
    FrameGrid regions;
    bool is_palette; // each texel is seen as a colour, and so must be all but exact
} QualityFloor;

typedef struct FloorVerdict {
    Fidelity fidelity;
    double shortfall;     // in decibels, of the mean or of the worst regions; not above zero when both suffice
    uint32_t color_error; // the largest in a palette, or 0 if that is small enough
    bool moves_coverage;  // under an alpha test
} FloorVerdict;

// Whether the image must not shrink unless the user asks.
bool kiln_needs_every_texel(const SourceImage *source, const TextureUsage *usage);
QualityFloor kiln_floor_for(const SourceImage *source, const TextureUsage *usage, Sampling sampling);
FloorVerdict kiln_floor_judge(const QualityFloor *floor, TextureCodec codec, const EncodedCandidate *result);

static inline bool kiln_meets_floor(const FloorVerdict *verdict) {
    return verdict->shortfall <= 0 && !verdict->color_error && !verdict->moves_coverage;
}
