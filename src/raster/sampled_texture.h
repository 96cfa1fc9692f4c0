// Samples a texture as a GPU does: trilinear, with colour in linear light. It must have at least one level.
#pragma once

#include "base/float4.h"
#include "image/transfer.h"
#include "raster/model.h"

// The mip level, with its fraction, for a sample whose UVs change by `across` and `down` to its neighbours.
float kiln_sampled_texture_level(const SampledTexture *texture, const float across[2], const float down[2]);

float kiln_sampled_texture_alpha(const SampledTexture *texture, float u, float v, float level);
// `decode` is a Transfer's `light` for colour, or its `unit` for data. Alpha is always linear.
Float4 kiln_sampled_texture_sample(const SampledTexture *texture, const float decode[256], float u, float v,
                                   float level);
