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
typedef struct PatternTile {
    Bitmap layers[LAYER_COUNT];
} PatternTile;
