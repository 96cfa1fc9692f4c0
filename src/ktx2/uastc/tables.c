// Inverts endpoint unquantisation by listing every code of each range.
#include "ktx2/uastc/tables.h"

#include <assert.h>

static void init_range(UastcRange range, uint16_t neighbors[256], uint8_t codes[256]) {
    bool exists[256] = {false};
    const uint32_t count = (uint32_t)UASTC_CODINGS[range].base << UASTC_CODINGS[range].bits;
    for (uint32_t code = 0; code < count; code++) {
        const uint8_t value = kiln_uastc_endpoint_value(range, code);
        exists[value] = true;
        codes[value] = (uint8_t)code;
    }
    assert(exists[0] && exists[255]); // so every byte lies between two values
    neighbors[255] = UINT16_MAX;
    for (uint32_t below = 0, above = 1; above < 256; above++) {
        if (exists[above]) {
            for (uint32_t value = below; value < above; value++) {
                neighbors[value] = (uint16_t)(below | above << 8);
            }
            below = above;
        }
    }
}

void kiln_uastc_tables_init(UastcTables *tables) {
    *tables = (UastcTables){0};
    for (UastcRange range = 0; range < UASTC_RANGE_COUNT; range++) {
        init_range(range, tables->neighbors[range], tables->codes[range]);
    }
}
