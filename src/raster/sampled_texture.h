// Samples a texture as a GPU does: trilinear, with colour in linear light. A swatch must have at least one level.
#pragma once

#include "base/float4.h"
#include "image/transfer.h"
#include "raster/model.h"

// The mip level, with its fraction, for a sample whose UVs change by `across` and `down` to its neighbours.
float kiln_swatch_level(const Swatch *swatch, const float across[2], const float down[2]);

float kiln_swatch_alpha(const Swatch *swatch, float u, float v, float level);
// `decode` is a Transfer's `light` for colour, or its `unit` for data. Alpha is always linear.
Float4 kiln_swatch_sample(const Swatch *swatch, const float decode[256], float u, float v, float level);
