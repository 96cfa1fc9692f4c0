#include "query/images.h"

#include "image/codecs.h"
#include "ktx2/read.h"

#include <assert.h>

bool kiln_decode_levels(Bytes file, uint32_t max_levels, Arena *arena, MipChain *chain, Failure *failure) {
    assert(max_levels >= 1 && max_levels <= KILN_MAX_MIP_LEVELS);
    if (kiln_image_format(file) == IMAGE_FORMAT_KTX2) {
        return kiln_ktx2_decode(file, arena, chain->levels, max_levels, &chain->count, failure);
    }
    chain->count = kiln_image_decode(file, arena, chain->levels, failure) ? 1 : 0;
    return chain->count == 1;
}

bool kiln_decode_texels(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    MipChain chain;
    const bool ok = kiln_decode_levels(file, 1, arena, &chain, failure);
    *bitmap = ok ? chain.levels[0] : (Bitmap){0};
    return ok;
}

bool kiln_decode_preview(Bytes file, uint32_t min_side, Arena *arena, Bitmap *bitmap, Failure *failure) {
    if (kiln_image_format(file) != IMAGE_FORMAT_JPEG) {
        return kiln_decode_texels(file, arena, bitmap, failure);
    }
    return kiln_image_measure(file, &bitmap->width, &bitmap->height, failure) &&
           kiln_jpeg_decode_reduced(file, min_side, arena, bitmap, failure);
}
