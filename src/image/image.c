#include "image/image.h"

#include "image/codecs.h"

#include <string.h>

typedef struct FormatNames {
    const char *name;
    const char *mime_type;
    const char *suffix;
} FormatNames;

static const FormatNames FORMATS[] = {
    [IMAGE_FORMAT_UNKNOWN] = {NULL, NULL, NULL},
    [IMAGE_FORMAT_PNG] = {"PNG", "image/png", ".png"},
    [IMAGE_FORMAT_JPEG] = {"JPEG", "image/jpeg", ".jpg"},
    [IMAGE_FORMAT_WEBP] = {"WebP", "image/webp", ".webp"},
    [IMAGE_FORMAT_KTX2] = {"KTX2", "image/ktx2", ".ktx2"},
    [IMAGE_FORMAT_AVIF] = {"AVIF", "image/avif", ".avif"},
    [IMAGE_FORMAT_DDS] = {"DDS", "image/vnd-ms.dds", ".dds"},
};

static bool has_magic(Bytes file, size_t offset, const char *magic) {
    const size_t length = strlen(magic);
    return file.size >= offset + length && memcmp(file.data + offset, magic, length) == 0;
}

ImageFormat kiln_image_format(Bytes file) {
    if (has_magic(file, 0, "\x89PNG\r\n\x1a\n")) {
        return IMAGE_FORMAT_PNG;
    }
    if (has_magic(file, 0, "\xff\xd8\xff")) {
        return IMAGE_FORMAT_JPEG;
    }
    if (has_magic(file, 0, "RIFF") && has_magic(file, 8, "WEBP")) {
        return IMAGE_FORMAT_WEBP;
    }
    if (has_magic(file, 0, "\xabKTX 20\xbb\r\n\x1a\n")) {
        return IMAGE_FORMAT_KTX2;
    }
    if (has_magic(file, 4, "ftypavif") || has_magic(file, 4, "ftypavis")) {
        return IMAGE_FORMAT_AVIF;
    }
    return has_magic(file, 0, "DDS ") ? IMAGE_FORMAT_DDS : IMAGE_FORMAT_UNKNOWN;
}

const char *kiln_image_mime_type(ImageFormat format) {
    return FORMATS[format].mime_type;
}

const char *kiln_image_suffix(ImageFormat format) {
    return FORMATS[format].suffix;
}

static bool refuse_format(ImageFormat format, Failure *failure) {
    if (format == IMAGE_FORMAT_UNKNOWN) {
        return kiln_fail(failure, "it is not a PNG, JPEG or WebP image");
    }
    return kiln_fail(failure, "its format is %s, and only PNG, JPEG and WebP are decoded", FORMATS[format].name);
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
    default: return refuse_format(format, failure);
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
    default: return refuse_format(format, failure);
    }
}
