// The KTX2 container, as KHR_texture_basisu restricts it: one two-dimensional image and its mips.
#pragma once

#include "base/arena.h"

#define KTX2_IDENTIFIER "\xABKTX 20\xBB\r\n\x1A\n"

enum {
    KTX2_IDENTIFIER_BYTES = 12,
    KTX2_HEADER_BYTES = 80,
    KTX2_LEVEL_ENTRY_BYTES = 24,
    KTX2_DESCRIPTOR_BYTES = 28, // before its samples
    KTX2_SAMPLE_BYTES = 16,
    KTX2_FLAG_PREMULTIPLIED = 1,
};

typedef enum Ktx2ColorModel {
    KTX2_MODEL_ETC1S = 163,
    KTX2_MODEL_UASTC = 166,
} Ktx2ColorModel;

typedef enum Ktx2Primaries {
    KTX2_PRIMARIES_UNSPECIFIED = 0,
    KTX2_PRIMARIES_BT709 = 1,
} Ktx2Primaries;

typedef enum Ktx2Transfer {
    KTX2_TRANSFER_LINEAR = 1,
    KTX2_TRANSFER_SRGB = 2,
} Ktx2Transfer;

typedef enum Ktx2Channel {
    KTX2_ETC1S_RGB = 0,
    KTX2_ETC1S_RRR = 3,
    KTX2_ETC1S_GGG = 4,
    KTX2_ETC1S_AAA = 15,
    KTX2_UASTC_RGB = 0,
    KTX2_UASTC_RGBA = 3,
    KTX2_UASTC_RRR = 4,
    KTX2_UASTC_RRRG = 5,
    KTX2_UASTC_RG = 6,
} Ktx2Channel;

typedef enum Ktx2Scheme {
    KTX2_SCHEME_NONE = 0,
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
