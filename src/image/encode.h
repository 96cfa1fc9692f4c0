// Writes PNG, JPEG and WebP.
#pragma once

#include "image/image.h"

enum {
    KILN_MAX_WEBP_SIDE = 16383
};

typedef struct ImageEncoding {
    ImageFormat format;
    bool has_alpha;  // not for JPEG
    bool is_picture; // colour, as opposed to data: it may lose what the eye does not see
} ImageEncoding;

// False when memory runs out.
bool kiln_image_encode(const Bitmap *bitmap, ImageEncoding encoding, Arena *arena, Bytes *file);
