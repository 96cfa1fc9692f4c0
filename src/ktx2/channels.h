// Puts a KTX2 file's components where its descriptor and KTXswizzle say that they belong.
#pragma once

#include "ktx2/read.h"

// For red, green, blue and alpha: the component of a codec's texel that holds it, or a constant, as one of "rgba01".
typedef struct Swizzle {
    char sources[4];
} Swizzle;

// Fails if the file's KTXswizzle is malformed.
bool kiln_ktx2_swizzle(const Ktx2File *file, Swizzle *swizzle, Failure *failure);
void kiln_swizzle_apply(Swizzle swizzle, const Bitmap *bitmap);
