// The KTX2 container, as KHR_texture_basisu restricts it: one two-dimensional image and its mips.
#pragma once

#include "base/arena.h"

typedef enum Ktx2Scheme {
    KTX2_SCHEME_BASIS_LZ = 1,
    KTX2_SCHEME_ZSTANDARD = 2,
} Ktx2Scheme;

// What the data format descriptor says of a block of 4x4 texels.
typedef struct Ktx2Format {
    uint8_t color_model;
    bool srgb;
    uint8_t sample_count; // each sample is a plane of its own
    uint8_t sample_bytes;
    uint8_t channels[2]; // each sample's channel type, with its qualifiers
} Ktx2Format;

typedef struct Ktx2Level {
    Bytes stored;
    size_t inflated_size;
} Ktx2Level;

typedef struct Ktx2Contents {
    uint32_t width;
    uint32_t height;
    Ktx2Format format;
    Ktx2Scheme scheme;
    const char *writer;
    Bytes global_data;
    const Ktx2Level *levels; // from the largest
    uint32_t level_count;
} Ktx2Contents;

// False when memory runs out.
bool kiln_ktx2_write(Arena *arena, const Ktx2Contents *contents, Bytes *file);
