// Decodes ETC1S from BasisLZ.
#pragma once

#include "ktx2/etc1s/huffman_read.h"
#include "ktx2/etc1s/model.h"
#include "ktx2/read.h"

enum {
    ETC1S_GLOBAL_HEADER_BYTES = 20,
    ETC1S_IMAGE_ENTRY_BYTES = 20,
    ETC1S_HISTORY_SIZE_BITS = 13,
};

// What all slices of a file share.
typedef struct Codebooks {
    EndpointColors *endpoints;
    uint32_t *selectors; // two bits a texel, in raster order
    uint32_t endpoint_count;
    uint32_t selector_count;
    uint32_t history_size;
    HuffmanTable predictions;
    HuffmanTable deltas;
    HuffmanTable selector_symbols;
    HuffmanTable runs;
} Codebooks;

// For a file with one image in each level. NULL on failure.
const Codebooks *kiln_etc1s_read_codebooks(const Ktx2File *file, Arena *arena, Failure *failure);

// Fills `bitmap`, which has the level's size.
bool kiln_etc1s_decode_level(const Ktx2File *file, const Codebooks *codebooks, uint32_t level, const Bitmap *bitmap,
                             Failure *failure);
