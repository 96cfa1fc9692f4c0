// Spreads colour into the empty parts of a picture, so that filtering draws no fringe.
#pragma once

#include "image/image.h"

// Gives each texel of zero alpha the mean colour of the smallest square around it that shows any. Alpha stays as it
// is. False when memory runs out.
bool kiln_dilate(const Bitmap *bitmap);
