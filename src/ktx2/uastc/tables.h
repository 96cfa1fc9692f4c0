// Look-up tables that the encoder builds once for each image.
#pragma once

#include "ktx2/uastc/format.h"

typedef struct UastcTables {
    // For each byte, the nearest endpoint value at or below it, and in the high byte the next one (or 255).
    uint16_t neighbors[UASTC_RANGE_COUNT][256];
    // The code of each endpoint value.
    uint8_t codes[UASTC_RANGE_COUNT][256];
} UastcTables;

void kiln_uastc_tables_init(UastcTables *tables);
