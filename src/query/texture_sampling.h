// The primitives that each material draws, and the alpha tests that result.
#pragma once

#include "base/buckets.h"
#include "image/cutout.h"
#include "query/materials.h"

// A primitive under one of its materials.
typedef struct TexturedSurface {
    const Primitive *primitive;
    double area_scale; // from the mesh's units to the scene's, at its largest instance
} TexturedSurface;

typedef struct TexturedSurfaces {
    const Document *document;
    const TexturedSurface *items;
    Buckets by_material;
    const bool *is_animated; // for each material, whether a clip may move its UVs
} TexturedSurfaces;

// Check the arena before use.
TexturedSurfaces kiln_surfaces_find(const Document *document, Arena *arena);

// For each material, the alphas in its base colour texture at which its alpha test turns, allowing for its factor and
// for the vertex alpha of what it draws. Check the arena before use.
const Cutoffs *kiln_find_cutoffs(const TexturedSurfaces *surfaces, Arena *arena);
