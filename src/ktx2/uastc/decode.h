// Decodes UASTC blocks to texels.
#pragma once

#include "image/image.h"
#include "ktx2/uastc/format.h"

// Writes 16 RGBA texels in raster order. An invalid block gives false, and opaque magenta as the format requires.
// Endpoints are expanded as for linear data whatever the transfer function, which is what transcoders do.
bool kiln_uastc_decode_block(const uint8_t block[UASTC_BLOCK_BYTES], uint8_t rgba[UASTC_TEXELS * 4]);

// Fills `bitmap` from the blocks that cover it, in raster order. False when any of them is invalid.
bool kiln_uastc_decode(const uint8_t *blocks, const Bitmap *bitmap);
