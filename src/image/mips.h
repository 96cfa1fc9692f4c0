// Resampling and mip chains.
#pragma once

#include "base/pool.h"
#include "image/image.h"
#include "os/machine.h"

enum {
    KILN_MAX_MIP_LEVELS = 15
};

typedef enum TexelKind {
    TEXEL_COLOR,  // sRGB, filtered in linear light
    TEXEL_NORMAL, // a unit vector in RGB, renormalised after filtering
    TEXEL_DATA,
} TexelKind;

typedef enum EdgeMode {
    EDGE_REPEAT,
    EDGE_CLAMP,
    EDGE_MIRROR,
} EdgeMode;

typedef struct MipSettings {
    uint32_t width; // of level 0; the source is resampled when its size differs
    uint32_t height;
    TexelKind kind;
    EdgeMode edge_x;
    EdgeMode edge_y;
    bool alpha_is_opacity; // weight colour by alpha, so that invisible texels do not tint visible ones
    SimdLevel simd;
    bool top_only; // resample, and make no mips
} MipSettings;

typedef struct MipChain {
    uint32_t count;
    Bitmap levels[KILN_MAX_MIP_LEVELS]; // down to 1x1; level 0 may share the source's texels
} MipChain;

// False when memory runs out.
bool kiln_mips_build(Pool *pool, Arena *arena, const Bitmap *source, const MipSettings *settings, MipChain *chain);
// As kiln_mips_build, but a mip's texel is the mean of just those that it covers, so that flat colours neither ring nor
// bleed.
bool kiln_box_mips_build(Pool *pool, Arena *arena, const Bitmap *source, const MipSettings *settings, MipChain *chain);
