// A level's caption in a picture.
#pragma once

#include "image/image.h"

// Writes "LOD 1: 12,345 TRIS" in the top left corner, as much of it as fits.
void kiln_label_level(const Bitmap *panel, uint32_t level, size_t triangles);
