// Turns a block's fields into its 128 bits.
#pragma once

#include "ktx2/uastc/tables.h"

// Any block but a solid one. Weights may start at either end: packing turns them as the anchor rule requires.
typedef struct UastcBlock {
    uint8_t weights[2][UASTC_TEXELS]; // by plane
    uint8_t endpoints[3][2][4];       // by subset, end and channel; each is a value of the mode's range
    uint8_t mode;
    uint8_t pattern;
    uint8_t plane_channel; // the channel that takes the second plane
    uint8_t eac_hints;     // as stored: table, multiplier
    uint16_t etc_hints;    // as stored: flip, differential, two tables, bias
} UastcBlock;

void kiln_uastc_pack(const UastcTables *tables, const UastcBlock *block, uint8_t out[UASTC_BLOCK_BYTES]);

// Also finds the ETC1 colour that such a block carries.
void kiln_uastc_pack_solid(const uint8_t rgba[4], uint8_t out[UASTC_BLOCK_BYTES]);
