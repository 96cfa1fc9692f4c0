// Values that vary linearly over a facet, as all do in an orthographic view.
#pragma once

#include "raster/facets.h"
#include "raster/sampled_texture.h"

// Four values at the facet's first corner, and their change from one sample to the next.
typedef struct Ramp {
    Float4 base, across, down;
} Ramp;

// How the weights of the second and third corners change.
typedef struct Slopes {
    float across[2];
    float down[2];
} Slopes;

static inline Slopes kiln_facet_slopes(const Facet *facet) {
    const float scale = (float)(1 / kiln_facet_area(facet));
    return (Slopes){{(facet->y[2] - facet->y[0]) * scale, (facet->y[0] - facet->y[1]) * scale},
                    {(facet->x[0] - facet->x[2]) * scale, (facet->x[1] - facet->x[0]) * scale}};
}

static inline Ramp kiln_ramp(const Slopes *slopes, const Float4 corners[3]) {
    const Float4 second = corners[1] - corners[0];
    const Float4 third = corners[2] - corners[0];
    return (Ramp){corners[0], second * slopes->across[0] + third * slopes->across[1],
                  second * slopes->down[0] + third * slopes->down[1]};
}

// Of an attribute with `width` floats for each vertex. Spare lanes are zero.
static inline Ramp kiln_ramp_of(const Slopes *slopes, const float *values, size_t width, const uint32_t vertices[3]) {
    Float4 corners[3];
    for (size_t c = 0; c < 3; c++) {
        const float *value = values + vertices[c] * width;
        corners[c] = (Float4){value[0], value[1], width > 2 ? value[2] : 0, width > 3 ? value[3] : 0};
    }
    return kiln_ramp(slopes, corners);
}

// `x` and `y` are from the first corner.
static inline Float4 kiln_ramp_at(const Ramp *ramp, float x, float y) {
    return ramp->base + ramp->across * x + ramp->down * y;
}

// The mip level for UVs that are sampled `spacing` samples apart.
static inline float kiln_ramp_level(const Ramp *uvs, const SampledTexture *texture, float spacing) {
    return kiln_sampled_texture_level(texture, (const float[]){uvs->across[0] * spacing, uvs->across[1] * spacing},
                                      (const float[]){uvs->down[0] * spacing, uvs->down[1] * spacing});
}

// In the first lane.
static inline Ramp kiln_facet_depths(const Facet *facet, const Slopes *slopes) {
    return kiln_ramp(slopes, (const Float4[]){{facet->depth[0]}, {facet->depth[1]}, {facet->depth[2]}});
}
