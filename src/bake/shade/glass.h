// Finds what lets light through a primitive besides its material's alpha.
#pragma once

#include "query/render_materials.h"
#include "query/sampler.h"
#include "ray/glazing.h"

typedef struct Glass {
    const RenderMaterials *materials;
    TextureCache textures;
    const Transfer *transfer;
} Glass;

// False when memory runs out or the work is cancelled.
bool kiln_glass_load(const Work *work, const Document *document, const RenderMaterials *materials, Arena *arena,
                     Glass *glass);
// `geometry` is the primitive's. NULL if it needs none, or memory runs out, which marks the arena.
const Glazing *kiln_glazing_of(Glass *glass, const Document *document, const Primitive *primitive,
                               const Geometry *geometry, Arena *arena);
