// Seeded pictures, and their trip through the UASTC encoder.
#pragma once

#include "support/test.h"

#include "base/arena.h"
#include "image/image.h"
#include "ktx2/uastc/encode.h"

typedef enum Content {
    CONTENT_COLOR,
    CONTENT_ALPHA,
    CONTENT_GREY,
    CONTENT_GREY_ALPHA,
    CONTENT_COUNT,
} Content;

typedef struct Encoded {
    const uint8_t *blocks;
    Bitmap decoded;
    bool translucent;
} Encoded;

Bitmap picture_blank(Arena *arena, uint32_t width, uint32_t height);
uint8_t *picture_texel(const Bitmap *bitmap, size_t x, size_t y);
size_t picture_bytes(const Bitmap *bitmap);

// Tiles of flat colour, ramps, edges and noise of every strength, which do not line up with blocks.
Bitmap picture_varied(Arena *arena, uint32_t width, uint32_t height, Content content, Random *random);

Encoded picture_encode(Arena *arena, const Bitmap *source);
Encoded picture_encode_with(Arena *arena, const Bitmap *source, UastcOptions options);

// `position` counts bits from the start of the block.
uint32_t block_field(const uint8_t *block, uint32_t position, uint32_t bits);
uint32_t block_mode(const uint8_t *block);
