// Images made of flat colours: palettes, colour charts and pixel art.
#pragma once

#include "image/image.h"

// Fills `to` with the nearest texels of `from`, so that it has no new colour.
void kiln_resize_nearest(const Bitmap *from, const Bitmap *to);

// How often the image can be halved before two different texels mix.
uint32_t kiln_count_unmixed_mips(const Bitmap *bitmap);

// Whether nearly all texels repeat the one to their left, or nearly all the one above, as in no photograph.
bool kiln_is_flat_art(const Bitmap *bitmap);
