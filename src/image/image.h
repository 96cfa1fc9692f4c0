// Images in memory, and the file formats they come from.
#pragma once

#include "base/arena.h"

enum {
    KILN_MAX_IMAGE_SIDE = 16384
};

typedef enum ImageFormat {
    IMAGE_FORMAT_UNKNOWN,
    IMAGE_FORMAT_PNG,
    IMAGE_FORMAT_JPEG,
    IMAGE_FORMAT_WEBP,
    IMAGE_FORMAT_KTX2,
    IMAGE_FORMAT_AVIF,
    IMAGE_FORMAT_DDS,
} ImageFormat;

// Rows from the top, tightly packed, four bytes a texel: R, G, B and straight alpha.
typedef struct Bitmap {
    uint32_t width;
    uint32_t height;
    uint8_t *rgba;
} Bitmap;

static inline bool kiln_bitmap_is_opaque(const Bitmap *bitmap) {
    uint32_t common = UINT32_MAX;
    for (size_t y = 0; y < bitmap->height && common >> 24 == 255; y++) {
        const uint8_t *row = bitmap->rgba + y * bitmap->width * 4;
        for (size_t x = 0; x < bitmap->width; x++) {
            common &= kiln_load_u32(row + x * 4);
        }
    }
    return common >> 24 == 255;
}

// By magic bytes alone.
ImageFormat kiln_image_format(Bytes file);
// NULL for IMAGE_FORMAT_UNKNOWN. The suffix has its dot.
const char *kiln_image_format_name(ImageFormat format);
const char *kiln_image_mime_type(ImageFormat format);
const char *kiln_image_suffix(ImageFormat format);

// The size that the header of a PNG, JPEG, WebP, KTX2 or foreign file states. Fails above KILN_MAX_IMAGE_SIDE.
bool kiln_image_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure);

// Decodes PNG, JPEG, WebP and the formats of foreign.h. Colour profiles, gamma and orientation tags are ignored, as
// glTF requires.
bool kiln_image_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure);
