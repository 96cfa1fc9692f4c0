#include "ktx2/pictures.h"

#include "ktx2/ktx2.h"
#include "ktx2/uastc/decode.h"

enum {
    TILE_SIDE = 11
};

Bitmap picture_blank(Arena *arena, uint32_t width, uint32_t height) {
    const Bitmap bitmap = {width, height, kiln_arena_zeroed(arena, (size_t)width * height, 4)};
    REQUIRE(bitmap.rgba);
    return bitmap;
}

uint8_t *picture_texel(const Bitmap *bitmap, size_t x, size_t y) {
    return bitmap->rgba + (y * bitmap->width + x) * 4;
}

size_t picture_bytes(const Bitmap *bitmap) {
    return (size_t)bitmap->width * bitmap->height * 4;
}

static int32_t signed_below(Random *random, uint32_t limit) {
    return (int32_t)random_below(random, 2 * limit + 1) - (int32_t)limit;
}

static void paint_tile(const Bitmap *bitmap, uint32_t left, uint32_t top, Random *random) {
    const uint32_t slope_limit = (1U << random_below(random, 5)) - 1;
    const uint32_t noise_limit = (1U << random_below(random, 6)) / 2;
    for (size_t channel = 0; channel < 4; channel++) {
        const int32_t start = (int32_t)random_below(random, 256);
        const int32_t across = signed_below(random, slope_limit);
        const int32_t down = signed_below(random, slope_limit);
        for (uint32_t y = top; y < KILN_MIN(top + TILE_SIDE, bitmap->height); y++) {
            for (uint32_t x = left; x < KILN_MIN(left + TILE_SIDE, bitmap->width); x++) {
                const int32_t value = start + across * (int32_t)(x - left) + down * (int32_t)(y - top) +
                                      signed_below(random, noise_limit);
                picture_texel(bitmap, x, y)[channel] = (uint8_t)KILN_MIN(KILN_MAX(value, 0), 255);
            }
        }
    }
}

Bitmap picture_varied(Arena *arena, uint32_t width, uint32_t height, Content content, Random *random) {
    const Bitmap bitmap = picture_blank(arena, width, height);
    for (uint32_t top = 0; top < height; top += TILE_SIDE) {
        for (uint32_t left = 0; left < width; left += TILE_SIDE) {
            paint_tile(&bitmap, left, top, random);
        }
    }
    for (uint8_t *texel = bitmap.rgba; texel < bitmap.rgba + picture_bytes(&bitmap); texel += 4) {
        if (content == CONTENT_GREY || content == CONTENT_GREY_ALPHA) {
            texel[1] = texel[2] = texel[0];
        }
        if (content == CONTENT_GREY || content == CONTENT_COLOR) {
            texel[3] = 255;
        }
    }
    return bitmap;
}

Encoded picture_encode(Arena *arena, const Bitmap *source) {
    return picture_encode_with(arena, source,
                               (UastcOptions){.effort = KILN_DEFAULT_UASTC_EFFORT, .simd = kiln_machine_simd()});
}

Encoded picture_encode_with(Arena *arena, const Bitmap *source, UastcOptions options) {
    UastcEncoder encoder;
    kiln_uastc_encoder_init(&encoder, options);
    uint8_t *blocks = kiln_arena_alloc(arena, kiln_uastc_block_count(source), UASTC_BLOCK_BYTES);
    REQUIRE(blocks);
    const Encoded encoded = {blocks, picture_blank(arena, source->width, source->height),
                             kiln_uastc_encode(NULL, &encoder, source, blocks, false, NULL).translucent};
    REQUIRE(kiln_uastc_decode(blocks, &encoded.decoded));
    return encoded;
}

uint32_t block_field(const uint8_t *block, uint32_t position, uint32_t bits) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < bits; i++) {
        value |= ((uint32_t)block[(position + i) / 8] >> (position + i) % 8 & 1) << i;
    }
    return value;
}

uint32_t block_mode(const uint8_t *block) {
    uint32_t mode = 0;
    while (block_field(block, 0, UASTC_MODES[mode].prefix_bits) != UASTC_MODES[mode].prefix) {
        REQUIRE(++mode < UASTC_MODE_COUNT);
    }
    return mode;
}
