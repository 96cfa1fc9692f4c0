// Reads KTX2 files: what they say of themselves, and their texels. Any bytes are safe to pass.
#pragma once

#include "image/image.h"
#include "ktx2/container.h"

enum {
    KTX2_MAX_LEVELS = 32, // a full chain under the largest side that a header can state
    KTX2_MAX_SAMPLES = 4,
};

// The first block of the data format descriptor.
typedef struct Ktx2Descriptor {
    uint8_t color_model; // a Ktx2ColorModel, or another of the specification's
    uint8_t primaries;   // likewise a Ktx2Primaries
    uint8_t transfer;    // likewise a Ktx2Transfer
    uint8_t flags;       // KTX2_FLAG_PREMULTIPLIED
    uint16_t block_sides[4];
    uint8_t plane_bytes[8];
    uint32_t sample_count;                // may exceed KTX2_MAX_SAMPLES
    uint8_t channels[KTX2_MAX_SAMPLES];   // the first samples' channel types, such as a Ktx2Channel
    uint8_t qualifiers[KTX2_MAX_SAMPLES]; // the four bits above each type, in place
} Ktx2Descriptor;

// Numbers are as the header states them. All bytes are borrowed from the file.
typedef struct Ktx2File {
    uint32_t vk_format; // 0 for ETC1S and UASTC
    uint32_t type_size;
    uint32_t width;
    uint32_t height;      // 0 for a one-dimensional texture
    uint32_t depth;       // 0 unless it is three-dimensional
    uint32_t layer_count; // 0 unless it is an array
    uint32_t face_count;  // 1 or 6
    uint32_t level_count; // 0 stores one level, and asks the loader to make the others
    uint32_t scheme;      // a Ktx2Scheme, or another of the specification's
    Ktx2Descriptor descriptor;
    // Values of keys, without their final NUL. `data` is NULL when the key is absent. They may hold any bytes.
    Bytes swizzle;
    Bytes orientation;
    Bytes writer;
    Bytes animation; // present in a video
    Bytes global_data;
    Ktx2Level levels[KTX2_MAX_LEVELS]; // from the largest
} Ktx2File;

// Reads the structure of a file of any format and shape, and checks that each part lies inside it. Allocates nothing.
bool kiln_ktx2_parse(Bytes file, Ktx2File *parsed, Failure *failure);

// Decodes the largest levels, at most `max_levels`, of a two-dimensional texture in UASTC, ETC1S or 8-bit R, RG, RGB
// or RGBA. Only the bitmaps are allocated from `arena`.
//
// Components are placed as the descriptor and then KTXswizzle say. A missing colour is 0 and a missing alpha 255,
// except that one channel of UASTC or ETC1S comes out grey, as it is stored and as engines show it. KTXorientation does
// not change where texture coordinates fall, so it is ignored.
bool kiln_ktx2_decode(Bytes file, Arena *arena, Bitmap *levels, uint32_t max_levels, uint32_t *level_count,
                      Failure *failure);
