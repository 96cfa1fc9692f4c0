// Tells image formats apart without a codec.
#include "image/image.h"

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

const char *kiln_image_format_name(ImageFormat format) {
    return FORMATS[format].name;
}
