// Encodes a mip chain as a KTX2 file that KHR_texture_basisu accepts.
#pragma once

#include "base/arena.h"
#include "base/machine.h"
#include "base/pool.h"
#include "image/image.h"

typedef struct Ktx2Settings {
    bool srgb;          // the transfer function that the file states; linear otherwise
    bool ignore_alpha;  // encode as opaque, whatever the alpha channel holds
    const char *writer; // the KTXwriter value
    SimdLevel simd;
} Ktx2Settings;

// UASTC with Zstandard. `levels` run from the largest, whose sides are multiples of 4. The file is allocated from
// `arena`, and nothing else is. False when memory runs out.
bool kiln_ktx2_encode_uastc(Pool *pool, Arena *arena, const Bitmap *levels, uint32_t level_count,
                            const Ktx2Settings *settings, Bytes *file);
