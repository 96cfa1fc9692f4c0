// One repeat of a strip, as texels.
#pragma once

#include "image/image.h"

typedef enum Layer {
    LAYER_COLOR,
    LAYER_NORMAL,
    LAYER_ORM,
    LAYER_COUNT
} Layer;

// A layer may be a single texel, which stands for all of them.
typedef struct Tile {
    Bitmap layers[LAYER_COUNT];
} Tile;

static inline uint8_t kiln_unit_byte(float value) {
    return (uint8_t)(KILN_MIN(KILN_MAX(value, 0), 1) * 255 + 0.5F);
}
