// PNG's row filters, for 8-bit images without a palette or interlacing.
#pragma once

#include "image/image.h"

// The bytes of scratch memory that kiln_png_unfilter needs.
size_t kiln_png_unfilter_scratch(uint32_t width);

// Turns filtered rows of 1 to 4 channels into the bitmap's texels. `scratch` must be zeroed. The rows may lie in the
// bitmap's own memory, if they end `height` bytes or more past its last texel; three bytes after them must be
// readable. False for an unknown filter type.
bool kiln_png_unfilter(const uint8_t *rows, uint32_t channels, uint8_t *scratch, const Bitmap *bitmap);
