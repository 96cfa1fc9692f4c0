// Whether an image file is all there, without the cost of decoding it.
#pragma once

#include "image/image.h"

// True for a PNG, JPEG or WebP file that ends early, with the cause. Only a file that lacks its proper ending is
// decoded, as it may still have every texel. If memory runs out for that, `failure` says so.
bool kiln_image_is_cut(Bytes file, Failure *failure);
