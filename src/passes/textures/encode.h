// From an image file to the texture that an engine loads.
#pragma once

#include "base/work.h"
#include "image/grid.h"
#include "passes/settings.h"

typedef enum AlphaUse {
    ALPHA_UNUSED,
    ALPHA_OPACITY,
    ALPHA_TESTED, // opacity that is only compared with a cutoff
    ALPHA_DATA,
    ALPHA_USE_COUNT,
} AlphaUse;

static inline bool kiln_is_opacity(AlphaUse alpha) {
    return alpha == ALPHA_OPACITY || alpha == ALPHA_TESTED;
}

// What the material says about an image.
typedef struct Recipe {
    TexelKind kind;
    AlphaUse alpha;
    EdgeMode edge_x;
    EdgeMode edge_y;
    uint8_t cutoff;   // the least alpha that passes the alpha test, or 0 without one
    bool is_impostor; // an atlas of frames, which must keep its size and detail
    Grid frames;      // of such an atlas, or zero where they are not known
} Recipe;

// An image file, decoded only if its texels turn out to be needed. One thread uses it at a time.
typedef struct Source {
    Bytes file;
    Digest digest;
    uint32_t width;
    uint32_t height;
    bool is_opaque;
    bool reads_ktx2;
    Failure failure; // has a cause when the file cannot be read
    Arena arena;
    Bitmap bitmap;
} Source;

typedef enum Codec {
    CODEC_UASTC,
    CODEC_ETC1S,
    CODEC_PNG,
    CODEC_JPEG,
    CODEC_WEBP,
} Codec;

typedef struct Encoded {
    Bytes file; // none when the source serves as it is
    Codec codec;
    uint32_t width;
    uint32_t height;
    bool has_alpha;
    bool is_reused; // another file of this run had the same
    double psnr;
} Encoded;

// An estimate of what decoding and encoding an image of this size needs at once.
size_t kiln_texture_memory_needed(uint32_t width, uint32_t height);

// Both return false when memory runs out. Close the source whatever the result.
bool kiln_source_open(const Work *work, Bytes file, Source *source);
// Takes KTX2 too, which loses detail again if it is encoded again.
bool kiln_source_open_any(const Work *work, Bytes file, Source *source);
void kiln_source_close(Source *source);
// The file lives as long as `results` and the work's memo.
bool kiln_texture_encode(const Work *work, const TextureSettings *settings, Source *source, Recipe recipe,
                         Arena *results, Encoded *encoded);

// Whether an image of this size needs a look at all.
bool kiln_texture_may_change(const TextureSettings *settings, uint32_t width, uint32_t height);
ImageFormat kiln_codec_format(Codec codec);
