// Finds where the meshes of a document sample an image.
#pragma once

#include "bake/textures/floor.h"
#include "query/texture_sampling.h"

// One slot of a material that samples an image.
typedef struct SlotUse {
    uint32_t material;
    const json_t *texture_info;
    struct SlotUse *next;
} SlotUse;

// `uses` is a list. The footprint lives as long as `arena`. False when memory runs out.
bool kiln_sampling_measure(const TexturedSurfaces *surfaces, const SlotUse *uses, const SourceImage *source,
                           Arena *arena, Sampling *sampling);
