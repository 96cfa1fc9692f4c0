// Joins a material's slot to the one sampler, that of trace/sampled texture.h.
#pragma once

#include "query/materials.h"
#include "raster/sampled_texture.h"

// Decoded levels under a sampler's wrap modes and filter. It borrows `levels`. `has_alpha` is false only if the caller
// knows that every texel is opaque.
SampledTexture kiln_sampled_texture(const SamplerView *sampler, const Bitmap *levels, uint32_t level_count,
                                    bool has_alpha);

// Where the slot samples its image at each of the primitive's vertices: two finite floats, from the slot's UV set and
// through its transform. NULL if the primitive lacks that set, or memory runs out, which marks the arena.
const float *kiln_slot_uvs(const Document *document, const Primitive *primitive, const TextureSlot *slot, Arena *arena);
// The same for one pair of stored coordinates.
void kiln_slot_transform(const TextureSlot *slot, const float stored[2], float uv[2]);
