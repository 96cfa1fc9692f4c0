// Finds how the meshes of a document sample its images.
#pragma once

#include "bake/textures/floor.h"
#include "base/buckets.h"
#include "query/materials.h"

// A primitive under one of its materials.
typedef struct Surface {
    const Primitive *primitive;
    double area_scale; // from the mesh's units to the scene's, at its largest instance
} Surface;

typedef struct Surfaces {
    const Document *document;
    const Surface *items;
    Buckets by_material;
    const bool *is_animated; // for each material, whether a clip may move its UVs
} Surfaces;

// One slot of a material that samples an image.
typedef struct SlotUse {
    uint32_t material;
    const json_t *texture_info;
    struct SlotUse *next;
} SlotUse;

// Check the arena before use.
Surfaces kiln_surfaces_find(const Document *document, Arena *arena);

// `uses` is a list. The footprint lives as long as `arena`. False when memory runs out.
bool kiln_sampling_measure(const Surfaces *surfaces, const SlotUse *uses, const Source *source, Arena *arena,
                           Sampling *sampling);

// For each material, the alphas in its base colour texture at which its alpha test turns, allowing for its factor and
// for the vertex alpha of what it draws. Check the arena before use.
const Cutoffs *kiln_find_cutoffs(const Surfaces *surfaces, Arena *arena);
