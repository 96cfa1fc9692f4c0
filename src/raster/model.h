// What is drawn or traced: triangles, their material, and where they stand. Everything is borrowed.
#pragma once

#include "base/vector.h"
#include "image/mips.h"

// A texture with its sampler.
typedef struct SampledTexture {
    const Bitmap *levels; // from the largest
    uint32_t level_count; // 0 when there is no texture; 1 when its mips were not asked for
    EdgeMode edge_x;
    EdgeMode edge_y;
    bool has_alpha;    // some texel is not opaque
    bool is_pixelated; // magnified by the nearest texel
} SampledTexture;

typedef enum AlphaMode {
    ALPHA_OPAQUE,
    ALPHA_MASK,
    ALPHA_BLEND,
} AlphaMode;

// The textures of a Reflectance, with the channels that are read.
typedef enum MaterialMap {
    MAP_METALLIC_ROUGHNESS,  // B and G
    MAP_OCCLUSION,           // R
    MAP_SPECULAR,            // A
    MAP_CLEARCOAT,           // R
    MAP_CLEARCOAT_ROUGHNESS, // G
    MAP_IRIDESCENCE,         // R
    MAP_FILM_THICKNESS,      // G
    MAP_TRANSMISSION,        // R
    MAP_THICKNESS,           // G
    MAP_CLEARCOAT_NORMAL,
    // The rest are sRGB.
    MAP_EMISSION,
    MAP_SPECULAR_COLOR,
    MAP_SPECULAR_GLOSSINESS, // RGB and A
    MAP_SHEEN,
    MAP_SHEEN_ROUGHNESS, // A, usually of the sheen's own image
    MAP_COUNT,
} MaterialMap;

static inline TexelKind kiln_map_kind(MaterialMap map) {
    return map >= MAP_EMISSION ? TEXEL_COLOR : map == MAP_CLEARCOAT_NORMAL ? TEXEL_NORMAL : TEXEL_DATA;
}

// What lighting needs of a material, beside its colour and normal map. Colours are linear, and maps multiply factors.
typedef struct Reflectance {
    float metallic;
    float roughness;
    bool is_specular_glossiness; // then the map multiplies 1 - roughness
    float specular;              // scales all that the part that is not metal reflects
    float specular_color[3];     // that part's reflectance, seen from straight above
    float emission[3];
    float occlusion_strength;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float sheen[3];
    float sheen_roughness;
    float iridescence;
    float film_ior;
    float film_thickness[2]; // in nanometres, where its map is 0 and 1
    float transmission;
    float attenuation_color[3];
    double optical_depth; // the volume's thickness over its attenuation distance
    SampledTexture maps[MAP_COUNT];
} Reflectance;

typedef struct RenderMaterial {
    float color[4];           // linear; multiplies the colour map and the vertices' colours
    SampledTexture color_map; // sRGB
    SampledTexture normal_map;
    float normal_scale;
    AlphaMode alpha_mode;
    float cutoff;
    bool is_two_sided;
    const Reflectance *reflectance; // NULL is drawn unlit
} RenderMaterial;

// A triangle list in its own space, counter-clockwise from the front. All floats are finite.
typedef struct Geometry {
    const RenderMaterial *material;
    uint32_t vertex_count;
    uint32_t triangle_count;
    const uint32_t *indices;
    const float *positions;
    // Each of these may be NULL.
    const float *normals;
    const float *tangents;     // four for each vertex
    const float *colors;       // four, linear
    const float *color_uvs;    // two, as the colour map is sampled
    const float *normal_uvs;   // the same for the normal map
    const float *lightmap_uvs; // two
    // For each of the reflectance's maps, its UVs, or NULL if it is not to be sampled.
    const float *const *map_uvs;
} Geometry;

typedef struct Instance {
    const Geometry *geometry;
    Matrix transform; // to the world; one that mirrors turns the winding round
} Instance;

typedef struct Model {
    const Instance *instances;
    uint32_t count;
} Model;

// Of the vertices that triangles use, in the world.
Box kiln_model_bounds(Model model);
size_t kiln_model_triangle_count(Model model);
bool kiln_model_blends(Model model);
// A power of two near the model's size, or 1 if it has none. Rays are traced in floats, and a hit multiplies three
// lengths: dividing by this keeps those in range, and rounds nothing.
double kiln_model_unit(Model model);
