// How close an encoded image is to its source: block by block, then by regions, then as a surface samples it.
#pragma once

#include "image/block_error.h"
#include "image/footprint.h"

typedef struct BlockErrors {
    FrameGrid grid;
    size_t texel_count;
    BlockError *items; // in raster order
} BlockErrors;

// Room for an image of this size. Check the arena before use.
BlockErrors kiln_block_errors_create(uint32_t width, uint32_t height, Arena *arena);
// Fills errors of the source's size. Images that differ in size are compared as a bilinear sampler shows them.
void kiln_compare_bitmaps(Pool *pool, const Bitmap *source, const Bitmap *decoded, bool alpha_is_opacity,
                          const BlockErrors *errors);
// Over red, green and blue.
double kiln_mean_squared_error(const BlockErrors *errors);
uint32_t kiln_peak_error(const BlockErrors *errors);

// Small enough to keep with each encoding, so that each model can judge it by its own footprint.
typedef struct RegionError {
    uint16_t rms; // in 256ths of a level, over colour and alpha
    uint8_t peak;
    uint8_t hidden; // in 255ths, the fraction of the texels that are wholly transparent
} RegionError;

void kiln_region_errors(const BlockErrors *errors, FrameGrid grid, RegionError *regions);
// For an image whose alpha is opacity. Hidden texels have no error, and would flatter the mean of those that show.
void kiln_count_hidden_texels(const Bitmap *bitmap, FrameGrid grid, RegionError *regions);

typedef struct Fidelity {
    double psnr;       // over the surface that shows
    double worst_psnr; // over the worst hundredth of it
    uint32_t peak;     // in any region that is sampled
} Fidelity;

// Without a footprint, every region counts equally.
Fidelity kiln_fidelity(const RegionError *regions, FrameGrid grid, const Footprint *footprint);

// 99 for no error.
double kiln_psnr(double mean_squared_error);
