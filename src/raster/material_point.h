// Samples all of a material's textures at a point of a facet.
#pragma once

#include "raster/brdf.h"
#include "raster/surface.h"

// The surface's material must have a reflectance. Its roughness is widened to fit the pixel.
MaterialPoint kiln_material_point(const FacetSurface *surface, const Transfer *transfer, float x, float y);
