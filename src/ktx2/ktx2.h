// Encodes a mip chain as a KTX2 file that KHR_texture_basisu accepts.
#pragma once

#include "base/arena.h"
#include "base/pool.h"
#include "image/block_error.h"
#include "os/machine.h"

typedef struct Ktx2Settings {
    const char *writer;     // the KTXwriter value
    double uastc_rdo;       // 0 is off; more gives up more quality for fewer bytes
    uint32_t uastc_effort;  // 0 to 3
    uint32_t etc1s_quality; // 1 to 100
    SimdLevel simd;
    bool srgb;                // the transfer function that the file states; linear otherwise
    bool ignore_alpha;        // encode as opaque, whatever the alpha channel holds
    bool alpha_is_opacity;    // for measuring errors, as kiln_block_error takes it
    BlockError *block_errors; // when set, receives one for each block of the largest level
} Ktx2Settings;

enum {
    KILN_DEFAULT_UASTC_EFFORT = 1,
    KILN_DEFAULT_ETC1S_QUALITY = 50,
};

typedef struct Ktx2Result {
    Bytes file;
    double mean_squared_error; // of the largest level's red, green and blue, in steps of a byte
} Ktx2Result;

// UASTC with Zstandard. `levels` run from the largest, whose sides are multiples of 4. The file is allocated from
// `arena`, and nothing else is. False when memory runs out.
bool kiln_ktx2_encode_uastc(Pool *pool, Arena *arena, const Bitmap *levels, uint32_t level_count,
                            const Ktx2Settings *settings, Ktx2Result *result);
// The same in ETC1S with BasisLZ. An sRGB image is taken for colour, whose luma counts most.
bool kiln_ktx2_encode_etc1s(Pool *pool, Arena *arena, const Bitmap *levels, uint32_t level_count,
                            const Ktx2Settings *settings, Ktx2Result *result);
