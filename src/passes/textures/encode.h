// From decoded texels to a KTX2 file.
#pragma once

#include "base/work.h"
#include "image/mips.h"

typedef enum AlphaUse {
    ALPHA_UNUSED,
    ALPHA_OPACITY,
    ALPHA_DATA,
    ALPHA_USE_COUNT,
} AlphaUse;

// Everything besides the texels that decides the output.
typedef struct Recipe {
    TexelKind kind;
    AlphaUse alpha;
    EdgeMode edge_x;
    EdgeMode edge_y;
} Recipe;

typedef struct Encoded {
    Bytes file;
    uint32_t width;
    uint32_t height;
} Encoded;

bool kiln_bitmap_is_opaque(const Bitmap *bitmap);
// An estimate of what decoding and encoding an image of this size needs at once.
size_t kiln_texture_memory_needed(uint32_t width, uint32_t height);
// The file is allocated from `results`. False when memory runs out.
bool kiln_texture_encode(const Work *work, const Bitmap *source, Recipe recipe, Arena *results, Encoded *encoded);

typedef struct TextureRecord {
    uint32_t image; // KILN_NONE outside a document
    Place place;
    TexelKind kind;
    size_t bytes_before;
    uint32_t width_before;
    uint32_t height_before;
    Encoded encoded;
} TextureRecord;

void kiln_texture_report(Report *report, const TextureRecord *record);

// One image file, outside any document.
bool kiln_texture_convert(const Work *work, Bytes image, Recipe recipe, Arena *results, Bytes *file);
