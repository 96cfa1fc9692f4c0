// What lets light through a geometry besides its material's alpha: the alpha of its vertices, and transmission.
#pragma once

#include "raster/sampled_texture.h"

// A texture on a geometry.
typedef struct MappedTexture {
    SampledTexture texture; // without levels, it is white
    const float *uvs;       // two for each vertex; NULL is (0, 0)
} MappedTexture;

typedef struct Glazing {
    const Geometry *geometry;
    const Transfer *transfer;
    bool has_vertex_alpha;
    float transmission;
    float metallic;
    MappedTexture transmission_map; // in R
    MappedTexture metallic_map;     // in B
    MappedTexture color_map;
} Glazing;

// The fraction of light that is stopped at barycentric (u, v) of a triangle. `coverage` is what the material's alpha
// alone stops there.
float kiln_glazing_opacity(const Glazing *glazing, const uint32_t vertices[3], float u, float v, float coverage);
