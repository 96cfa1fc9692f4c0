#include "image/encode.h"

#include <setjmp.h>
#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include <jpeglib.h>

enum {
    PICTURE_QUALITY = 90,
    DATA_QUALITY = 95,
};

static bool keep(const void *bytes, size_t size, Arena *arena, Bytes *file) {
    *file = (Bytes){bytes ? KILN_COPY(arena, uint8_t, bytes, size) : NULL, size};
    return file->data;
}

static bool encode_png(const Bitmap *bitmap, bool has_alpha, Arena *arena, Bytes *file) {
    const size_t count = (size_t)bitmap->width * bitmap->height;
    uint8_t *rgb = has_alpha ? NULL : kiln_heap_alloc(count * 3);
    for (size_t i = 0; rgb && i < count; i++) {
        memcpy(rgb + i * 3, bitmap->rgba + i * 4, 3);
    }
    struct spng_ihdr header = {bitmap->width, bitmap->height, 8,
                               .color_type = has_alpha ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR};
    struct spng_alloc heap = {kiln_heap_alloc, kiln_heap_realloc, kiln_heap_zeroed, kiln_heap_free};
    spng_ctx *encoder = has_alpha || rgb ? spng_ctx_new2(&heap, SPNG_CTX_ENCODER) : NULL;
    int status = !encoder || spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) ||
                 spng_set_option(encoder, SPNG_IMG_COMPRESSION_LEVEL, 4) || spng_set_ihdr(encoder, &header) ||
                 spng_encode_image(encoder, has_alpha ? bitmap->rgba : rgb, count * (has_alpha ? 4 : 3), SPNG_FMT_PNG,
                                   SPNG_ENCODE_FINALIZE);
    size_t size = 0;
    void *bytes = status ? NULL : spng_get_png_buffer(encoder, &size, &status);
    const bool ok = keep(bytes, size, arena, file);
    kiln_heap_free(bytes);
    kiln_heap_free(rgb);
    spng_ctx_free(encoder);
    return ok;
}

typedef struct JpegWriter {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    unsigned char *bytes;
    unsigned long size;
} JpegWriter;

static void on_jpeg_error(j_common_ptr jpeg) {
    longjmp(((JpegWriter *)jpeg->client_data)->escape, 1);
}

static bool compress_jpeg(JpegWriter *writer, const Bitmap *bitmap, bool is_picture) {
    struct jpeg_compress_struct *jpeg = &writer->jpeg;
    jpeg->err = jpeg_std_error(&writer->errors);
    jpeg->client_data = writer;
    writer->errors.error_exit = on_jpeg_error;
    if (setjmp(writer->escape)) {
        return false;
    }
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &writer->bytes, &writer->size);
    jpeg->image_width = bitmap->width;
    jpeg->image_height = bitmap->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, is_picture ? PICTURE_QUALITY : DATA_QUALITY, TRUE);
    // A texture is seen magnified, and an atlas has hard colour edges, so chroma keeps its resolution.
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg->optimize_coding = TRUE;
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < bitmap->height; y++) {
        jpeg_write_scanlines(jpeg, &(JSAMPROW){bitmap->rgba + y * bitmap->width * 4}, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

static bool encode_jpeg(const Bitmap *bitmap, bool is_picture, Arena *arena, Bytes *file) {
    JpegWriter writer = {0};
    const bool compressed = compress_jpeg(&writer, bitmap, is_picture);
    const bool ok = compressed && keep(writer.bytes, writer.size, arena, file);
    jpeg_destroy_compress(&writer.jpeg);
    // After a failure libjpeg may have freed this buffer for a larger one, without saying so.
    kiln_libc_free(compressed ? writer.bytes : NULL);
    return ok;
}

static bool encode_webp(const Bitmap *bitmap, ImageEncoding encoding, Arena *arena, Bytes *file) {
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter writer;
    WebPMemoryWriterInit(&writer);
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) {
        return false;
    }
    // Lossy WebP halves the resolution of chroma, which would mix the channels of data.
    config.lossless = !encoding.is_picture;
    config.quality = encoding.is_picture ? PICTURE_QUALITY : 25;
    config.method = encoding.is_picture ? 4 : 1;
    config.exact = 1;
    picture.use_argb = config.lossless;
    picture.width = (int)bitmap->width;
    picture.height = (int)bitmap->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &writer;
    const bool ok = (encoding.has_alpha ? WebPPictureImportRGBA : WebPPictureImportRGBX)(&picture, bitmap->rgba,
                                                                                         picture.width * 4) &&
                    WebPEncode(&config, &picture) && keep(writer.mem, writer.size, arena, file);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&writer);
    return ok;
}

bool kiln_image_encode(const Bitmap *bitmap, ImageEncoding encoding, Arena *arena, Bytes *file) {
    if (encoding.format == IMAGE_FORMAT_JPEG) {
        return encode_jpeg(bitmap, encoding.is_picture, arena, file);
    }
    return encoding.format == IMAGE_FORMAT_WEBP ? encode_webp(bitmap, encoding, arena, file)
                                                : encode_png(bitmap, encoding.has_alpha, arena, file);
}
