// Writes PNG.
#pragma once

#include "image/image.h"

// False when memory runs out.
bool kiln_png_encode(const Bitmap *bitmap, Arena *arena, Bytes *file);
