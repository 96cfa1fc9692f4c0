#include "image/image.h"

#include "image/codecs.h"
#include "image/foreign.h"

static bool refuse_format(ImageFormat format, Failure *failure) {
    if (format == IMAGE_FORMAT_UNKNOWN) {
        return kiln_fail(failure, "it is not a PNG, JPEG or WebP image");
    }
    return kiln_fail(failure, "its format is %s, and only PNG, JPEG and WebP are decoded",
                     kiln_image_format_name(format));
}

static bool measure_ktx2(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    const size_t width_offset = 20;
    const size_t header_size = 80;
    if (file.size < header_size) {
        return kiln_fail(failure, "the KTX2 header is cut short");
    }
    *width = kiln_load_u32(file.data + width_offset);
    *height = kiln_load_u32(file.data + width_offset + 4);
    return true;
}

static bool read_size(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    const ImageFormat format = kiln_image_format(file);
    switch (format) {
    case IMAGE_FORMAT_PNG: return kiln_png_measure(file, width, height, failure);
    case IMAGE_FORMAT_JPEG: return kiln_jpeg_measure(file, width, height, failure);
    case IMAGE_FORMAT_WEBP: return kiln_webp_measure(file, width, height, failure);
    case IMAGE_FORMAT_KTX2: return measure_ktx2(file, width, height, failure);
    default:
        return kiln_foreign_image_name(file) ? kiln_foreign_measure(file, width, height, failure)
                                             : refuse_format(format, failure);
    }
}

bool kiln_image_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    *width = *height = 0;
    if (!read_size(file, width, height, failure)) {
        return false;
    }
    if (*width == 0 || *height == 0 || *width > KILN_MAX_IMAGE_SIDE || *height > KILN_MAX_IMAGE_SIDE) {
        return kiln_fail(failure, "its size is %ux%u, and each side must be from 1 to %d", *width, *height,
                         KILN_MAX_IMAGE_SIDE);
    }
    return true;
}

bool kiln_image_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    *bitmap = (Bitmap){0};
    if (!kiln_image_measure(file, &bitmap->width, &bitmap->height, failure)) {
        return false;
    }
    const ImageFormat format = kiln_image_format(file);
    switch (format) {
    case IMAGE_FORMAT_PNG: return kiln_png_decode(file, arena, bitmap, failure);
    case IMAGE_FORMAT_JPEG: return kiln_jpeg_decode(file, arena, bitmap, failure);
    case IMAGE_FORMAT_WEBP: return kiln_webp_decode(file, arena, bitmap, failure);
    case IMAGE_FORMAT_UNKNOWN: return kiln_foreign_decode(file, arena, bitmap, failure);
    default: return refuse_format(format, failure);
    }
}
