// Writes a PNG for looking at rather than shipping: several times as fast as kiln_image_encode, and a little larger.
#pragma once

#include "image/image.h"

// False when memory runs out.
bool kiln_png_write_quickly(const Bitmap *bitmap, bool has_alpha, Arena *arena, Bytes *file);
