// What the passes are asked to do. The public entry points have checked every value.
#pragma once

#include "base/text.h"
#include "gltf/objects.h"

enum {
    KILN_MOST_LEVELS = 8 // below level 0
};

typedef struct LodSettings {
    Numbers ratios; // descending; none turns the pass off
    double error;   // as a share of a mesh's longest side
    uint32_t min_triangles;
} LodSettings;

typedef struct TextureSettings {
    bool ktx2;
} TextureSettings;

typedef struct BakeSettings {
    bool optimize;
    TextList skip;
    LodSettings lod;
    TextureSettings textures;
} BakeSettings;
