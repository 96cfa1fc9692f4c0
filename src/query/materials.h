// The one reader of materials, and of the textures and samplers that they name.
#pragma once

#include "gltf/document.h"
#include "raster/model.h"

typedef struct SamplerView {
    EdgeMode wrap_s;
    EdgeMode wrap_t;
    bool magnifies_nearest;
    bool minifies_nearest; // within a mip level
    bool uses_mips;        // also when the filter is left to the viewer
} SamplerView;

// How one slot of a material finds its texels: a textureInfo, followed to its texture, sampler and image.
typedef struct TextureSlot {
    uint32_t texture; // KILN_NONE when the slot is empty
    uint32_t image;   // as kiln_texture_image gives it, or KILN_NONE
    uint32_t uv_set;  // KHR_texture_transform's, if it has one
    bool is_transformed;
    float transform[2][3]; // each row gives a coordinate from (u, v, 1)
    SamplerView sampler;
} TextureSlot;

// Absent properties have the specification's defaults. Numbers are finite, fractions lie from 0 to 1, and colours
// are linear.
typedef struct MaterialView {
    AlphaMode alpha_mode;
    float alpha_cutoff;
    bool is_double_sided;
    bool is_unlit;
    bool is_impostor;
    bool has_own_wind;   // its extras say that vertex alpha is a wind weight
    float base_color[4]; // with its texture, the diffuse colour under specular-glossiness
    TextureSlot base_color_texture;
    float metallic; // 0 under specular-glossiness
    float roughness;
    TextureSlot metallic_roughness_texture; // roughness in G, metalness in B; empty under specular-glossiness
    bool is_specular_glossiness;
    float specular[3];
    float glossiness;
    TextureSlot specular_glossiness_texture; // specular in sRGB, glossiness in A
    float normal_scale;
    TextureSlot normal_texture;
    float occlusion_strength;
    TextureSlot occlusion_texture; // in R
    float emissive[3];             // times KHR_materials_emissive_strength, so it can exceed 1
    TextureSlot emissive_texture;
    float transmission;
    TextureSlot transmission_texture; // in R
    float thickness;                  // of KHR_materials_volume; 0 for a thin wall
    TextureSlot thickness_texture;    // in G
    float attenuation_color[3];
    float attenuation_distance; // INFINITY when nothing is absorbed
    float clearcoat;
    float clearcoat_roughness;
} MaterialView;

// What only lighting reads of a material: the factors, and the slot of each map. The maps themselves are left empty.
typedef struct ReflectanceView {
    Reflectance factors;
    TextureSlot slots[MAP_COUNT];
} ReflectanceView;

// KILN_NONE is the default material, here and below.
MaterialView kiln_material_view(const Document *document, uint32_t material);
// `view` is the same material's. A slot is empty if its factor leaves it no effect.
ReflectanceView kiln_reflectance_view(const Document *document, uint32_t material, const MaterialView *view);
// The view's `alpha_mode` alone, for loops over many primitives.
AlphaMode kiln_alpha_mode(const Document *document, uint32_t material);
// The texture in pbrMetallicRoughness, even where specular-glossiness overrides it; or KILN_NONE.
uint32_t kiln_core_color_texture(const Document *document, uint32_t material);

// A primitive's choices of material are its own, and then that of each mapping of KHR_materials_variants.
const json_t *kiln_variant_mappings(const Primitive *primitive);
uint32_t kiln_material_choices(const Primitive *primitive);
uint32_t kiln_material_choice(const Primitive *primitive, uint32_t choice);
// Under any of its choices.
bool kiln_primitive_blends(const Document *document, const Primitive *primitive);

// Whether it has KHR_materials_volume, whose thickness a clip can change.
bool kiln_has_volume(const Document *document, uint32_t material);

// Why a material needs tangents, and the UV set that they follow.
typedef struct TangentUse {
    enum {
        TANGENTS_UNUSED,
        TANGENTS_FOR_ANISOTROPY, // without a texture
        TANGENTS_FOR_NORMALS,    // engines derive them from the normal texture
        TANGENTS_REQUIRED,       // by a clear coat's or anisotropy's texture, with no normal texture
    } reason;
    uint32_t uv_set;
} TangentUse;

TangentUse kiln_tangent_use(const Document *document, uint32_t material);

// Reads any textureInfo, such as the `parent` of a Reference to a texture. NULL gives an empty slot.
TextureSlot kiln_texture_slot(const Document *document, const json_t *texture_info);
// The slot's `uv_set` alone.
uint32_t kiln_slot_uv_set(const json_t *texture_info);
SamplerView kiln_sampler_view(const Document *document, const Texture *texture);
// The image that kiln reads for a texture, or KILN_NONE: its KTX2, or else its WebP, or else its core source. Viewers
// prefer them in that order too.
uint32_t kiln_texture_image(const Texture *texture);
// The same, except that viewers also prefer an AVIF, which kiln does not decode, to the core source.
uint32_t kiln_shown_image(const Texture *texture);
