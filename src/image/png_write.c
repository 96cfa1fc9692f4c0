#include "image/png_write.h"

#include <spng.h>
#include <stdlib.h>

bool kiln_png_encode(const Bitmap *bitmap, Arena *arena, Bytes *file) {
    struct spng_ihdr header = {.width = bitmap->width,
                               .height = bitmap->height,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    int status = !encoder || spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(encoder, &header) ||
                 spng_encode_image(encoder, bitmap->rgba, (size_t)bitmap->width * bitmap->height * 4, SPNG_FMT_PNG,
                                   SPNG_ENCODE_FINALIZE);
    void *bytes = status ? NULL : spng_get_png_buffer(encoder, &file->size, &status);
    file->data = bytes ? KILN_COPY(arena, uint8_t, bytes, file->size) : NULL;
    free(bytes);
    spng_ctx_free(encoder);
    return file->data;
}
