// The decoders behind image.h. Each `measure` reads only the header; each `decode` gets a bitmap whose size has been
// measured and checked, and fills in its texels.
#pragma once

#include "image/image.h"

bool kiln_png_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure);
bool kiln_png_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);

bool kiln_jpeg_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure);
bool kiln_jpeg_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);
// Halves the size up to three times, while no side falls below `min_side`.
bool kiln_jpeg_decode_reduced(Bytes file, uint32_t min_side, Arena *arena, Bitmap *bitmap, Failure *failure);

bool kiln_webp_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure);
bool kiln_webp_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);

// For a file that kiln_foreign_image_name knows.
bool kiln_foreign_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure);
bool kiln_foreign_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);
