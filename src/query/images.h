// The one decoder of images, for every format that kiln reads or writes: PNG, JPEG, WebP and KTX2.
#pragma once

#include "image/mips.h"

// The largest levels that the file stores, from 1 to `max_levels` of them. Only KTX2 stores more than one. On failure
// the chain is empty.
bool kiln_decode_levels(Bytes file, uint32_t max_levels, Arena *arena, MipChain *chain, Failure *failure);
// The largest level alone.
bool kiln_decode_texels(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);
// The same, but smaller where that is quicker, as for a JPEG. No side is reduced below `min_side`.
bool kiln_decode_preview(Bytes file, uint32_t min_side, Arena *arena, Bitmap *bitmap, Failure *failure);
