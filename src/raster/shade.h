// The last stage of drawing: shades the facets that each pixel sees, and hands on their weighted sum.
#pragma once

#include "raster/surface.h"
#include "raster/tile.h"

// What a surface gives at a point, or the sum of that over a pixel, weighted by coverage.
typedef struct PixelShade {
    Float4 color; // linear; in a sum the fourth lane is the coverage
    Float4 extra; // under OPACITY_TRANSMITTED, the fraction of the light from behind that passes through what covers
} PixelShade;

typedef struct Shader Shader;

// The first member of a struct with whatever else the functions need.
struct Shader {
    PixelShade (*shade)(const Shader *shader, const FacetSurface *surface, float x, float y);
    void (*write)(const Shader *shader, size_t pixel, PixelShade sum);
    Opacity opacity;
    bool picks_one; // of the surfaces in a pixel, in place of their mean
    bool blends_in_order;
    Transfer transfer;
};

// Fills in the shader's transfer. False when memory runs out.
bool kiln_shade(Pool *pool, Model model, const Shot *shot, Shader *shader);

// From linear colour times alpha to sRGB with straight alpha.
void kiln_shade_store(const Transfer *transfer, Float4 color, uint8_t rgba[4]);
