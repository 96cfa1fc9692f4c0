// A facet made ready for shading. Its points are given in samples from its first corner.
#pragma once

#include "raster/ramp.h"

typedef struct FacetSurface {
    Ramp tint; // the vertices' colours
    Ramp normal;
    Ramp tangent; // the fourth lane is the bitangent's sign
    Ramp color_uv;
    Ramp normal_uv;
    Slopes slopes;
    const Facet *facet;
    const Geometry *geometry;
    const Matrix *transform;
    const uint32_t *vertices;
    const SampledTexture *color_map; // each may be NULL
    const SampledTexture *normal_map;
    float color_level;
    float normal_level;
    float spacing; // of pixels, in samples
} FacetSurface;

enum {
    KILN_SURFACE_SLOTS = 64
};

// The surfaces that a tile's last pixels used.
typedef struct FacetSurfaces {
    const Raster *raster;
    FacetSurface slots[KILN_SURFACE_SLOTS];
} FacetSurfaces;

void kiln_surfaces_init(FacetSurfaces *surfaces, const Raster *raster);
// Valid until the next call.
const FacetSurface *kiln_surface_of(FacetSurfaces *surfaces, const Facet *facet);

// Linear. The fourth lane means nothing.
Float4 kiln_surface_albedo(const FacetSurface *surface, const Transfer *transfer, float x, float y);
// A unit vector in the world, on the side that is seen.
Float4 kiln_surface_normal(const FacetSurface *surface, const Transfer *transfer, float x, float y);
// The same without the material's normal map.
Float4 kiln_surface_smooth_normal(const FacetSurface *surface, float x, float y);
// The same under another normal map, which `uvs` lay out and which has `texel` here.
Float4 kiln_surface_mapped_normal(const FacetSurface *surface, const float *uvs, Float4 texel, float scale, float x,
                                  float y);
