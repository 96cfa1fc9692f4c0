// Where the textures have detail, and so where stretching the UVs shows.
#pragma once

#include "bake/lod/surface.h"

struct LodPlan;

typedef struct TextureDetail TextureDetail;

// Decodes the images that are worth it, and sets `textures` in the levels of each job. False when memory runs out or
// the work is cancelled.
bool kiln_lod_texture_detail_prepare(struct LodPlan *plan);

// Whether any material of the surface, under any variant, may sample a texture with this UV set.
bool kiln_lod_samples_uv_set(const LodSurface *surface, const TextureDetail *textures, uint32_t uv_set);

// For each vertex of the soup, a factor on the error of a UV set: 0.1 where the textures that it samples are flat round
// the vertex or there are none, and up to 1. NULL when all are 1. Check the arena afterwards.
const float *kiln_lod_texture_detail(const LodSurface *surface, const TextureDetail *textures, uint32_t uv_set,
                                     Arena *arena);
