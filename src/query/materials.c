#include "query/materials.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <float.h>
#include <string.h>

enum {
    GL_NEAREST = 9728,
    GL_LINEAR = 9729,
    GL_NEAREST_MIPMAP_NEAREST = 9984,
    GL_NEAREST_MIPMAP_LINEAR = 9986,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

static double finite_or(const json_t *value, double fallback) {
    double number;
    return kiln_json_to_number(value, &number) && fabs(number) <= FLT_MAX ? number : fallback;
}

static float number_of(const json_t *object, const char *key, double fallback) {
    return (float)finite_or(json_object_get(object, key), fallback);
}

static float saturate(float value) {
    return KILN_MIN(KILN_MAX(value, 0), 1);
}

static void read_color(const json_t *object, const char *key, double fallback, float *color, size_t width) {
    const json_t *array = json_object_get(object, key);
    for (size_t c = 0; c < width; c++) {
        color[c] = saturate((float)finite_or(json_array_get(array, c), fallback));
    }
}

static EdgeMode wrap_of(const json_t *sampler, const char *key) {
    const uint32_t wrap = kiln_json_index_or(sampler, key, 0);
    return wrap == GL_CLAMP_TO_EDGE ? EDGE_CLAMP : wrap == GL_MIRRORED_REPEAT ? EDGE_MIRROR : EDGE_REPEAT;
}

SamplerView kiln_sampler_view(const Document *document, const Texture *texture) {
    const json_t *json = texture->sampler == KILN_NONE ? NULL : document->samplers.items[texture->sampler].object.rest;
    const uint32_t min = kiln_json_index_or(json, "minFilter", 0);
    return (SamplerView){.wrap_s = wrap_of(json, "wrapS"),
                         .wrap_t = wrap_of(json, "wrapT"),
                         .magnifies_nearest = kiln_json_index_or(json, "magFilter", 0) == GL_NEAREST,
                         .minifies_nearest =
                             min == GL_NEAREST || min == GL_NEAREST_MIPMAP_NEAREST || min == GL_NEAREST_MIPMAP_LINEAR,
                         .uses_mips = min != GL_NEAREST && min != GL_LINEAR};
}

static uint32_t source_or(const Texture *texture, const char *extension, uint32_t fallback) {
    return kiln_json_index_or(kiln_extension(texture->object.rest, extension), "source", fallback);
}

static uint32_t preferred_image(const Texture *texture, uint32_t fallback) {
    return source_or(texture, KILN_BASISU, source_or(texture, KILN_WEBP, fallback));
}

uint32_t kiln_texture_image(const Texture *texture) {
    return preferred_image(texture, texture->source);
}

uint32_t kiln_shown_image(const Texture *texture) {
    return preferred_image(texture, source_or(texture, "EXT_texture_avif", texture->source));
}

static const json_t *transform_of(const json_t *texture_info) {
    return kiln_extension(texture_info, "KHR_texture_transform");
}

uint32_t kiln_slot_uv_set(const json_t *texture_info) {
    return kiln_json_index_or(transform_of(texture_info), "texCoord", kiln_json_index_or(texture_info, "texCoord", 0));
}

static void read_transform(const json_t *transform, TextureSlot *slot) {
    const json_t *offset = json_object_get(transform, "offset");
    const json_t *scale = json_object_get(transform, "scale");
    const double angle = finite_or(json_object_get(transform, "rotation"), 0);
    const double u = finite_or(json_array_get(scale, 0), 1);
    const double v = finite_or(json_array_get(scale, 1), 1);
    const float rows[2][3] = {
        {(float)(cos(angle) * u), (float)(sin(angle) * v), (float)finite_or(json_array_get(offset, 0), 0)},
        {(float)(-sin(angle) * u), (float)(cos(angle) * v), (float)finite_or(json_array_get(offset, 1), 0)}};
    memcpy(slot->transform, rows, sizeof rows);
    slot->is_transformed = angle != 0 || u != 1 || v != 1 || rows[0][2] != 0 || rows[1][2] != 0;
}

TextureSlot kiln_texture_slot(const Document *document, const json_t *texture_info) {
    TextureSlot slot = {KILN_NONE, KILN_NONE, .transform = {{1, 0, 0}, {0, 1, 0}}};
    const uint32_t texture = kiln_json_index_or(texture_info, "index", KILN_NONE);
    if (texture < document->textures.count) {
        slot.texture = texture;
        slot.image = kiln_texture_image(&document->textures.items[texture]);
        slot.uv_set = kiln_slot_uv_set(texture_info);
        slot.sampler = kiln_sampler_view(document, &document->textures.items[texture]);
        read_transform(transform_of(texture_info), &slot);
    }
    return slot;
}

static TextureSlot slot_of(const Document *document, const json_t *object, const char *key) {
    return kiln_texture_slot(document, json_object_get(object, key));
}

static const json_t *material_json(const Document *document, uint32_t material) {
    return material == KILN_NONE ? NULL : document->materials.items[material].object.rest;
}

AlphaMode kiln_alpha_mode(const Document *document, uint32_t material) {
    const char *mode = kiln_json_text_or(material_json(document, material), "alphaMode", "");
    return strcmp(mode, "BLEND") == 0 ? ALPHA_BLEND : strcmp(mode, "MASK") == 0 ? ALPHA_MASK : ALPHA_OPAQUE;
}

// Viewers that know specular-glossiness ignore the metallic-roughness properties beside it.
static void read_reflectance(const Document *document, const json_t *material, MaterialView *view) {
    const json_t *glossy = kiln_extension(material, "KHR_materials_pbrSpecularGlossiness");
    const json_t *pbr = glossy ? NULL : json_object_get(material, "pbrMetallicRoughness");
    view->is_specular_glossiness = glossy != NULL;
    read_color(glossy ? glossy : pbr, glossy ? "diffuseFactor" : "baseColorFactor", 1, view->base_color, 4);
    view->base_color_texture = slot_of(document, glossy ? glossy : pbr, glossy ? "diffuseTexture" : "baseColorTexture");
    read_color(glossy, "specularFactor", 1, view->specular, 3);
    view->glossiness = saturate(number_of(glossy, "glossinessFactor", 1));
    view->specular_glossiness_texture = slot_of(document, glossy, "specularGlossinessTexture");
    view->metallic = glossy ? 0 : saturate(number_of(pbr, "metallicFactor", 1));
    view->roughness = glossy ? 1 - view->glossiness : saturate(number_of(pbr, "roughnessFactor", 1));
    view->metallic_roughness_texture = slot_of(document, pbr, "metallicRoughnessTexture");
}

static void read_emission(const Document *document, const json_t *material, MaterialView *view) {
    const float strength =
        number_of(kiln_extension(material, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    read_color(material, "emissiveFactor", 0, view->emissive, 3);
    for (size_t c = 0; c < 3; c++) {
        view->emissive[c] *= KILN_MAX(strength, 0);
    }
    view->emissive_texture = slot_of(document, material, "emissiveTexture");
}

static void read_transmission(const Document *document, const json_t *material, MaterialView *view) {
    const json_t *transmission = kiln_extension(material, "KHR_materials_transmission");
    const json_t *volume = kiln_extension(material, "KHR_materials_volume");
    const float distance = number_of(volume, "attenuationDistance", 0);
    view->transmission = saturate(number_of(transmission, "transmissionFactor", 0));
    view->transmission_texture = slot_of(document, transmission, "transmissionTexture");
    view->thickness = fmaxf(number_of(volume, "thicknessFactor", 0), 0);
    view->thickness_texture = slot_of(document, volume, "thicknessTexture");
    read_color(volume, "attenuationColor", 1, view->attenuation_color, 3);
    view->attenuation_distance = distance > 0 ? distance : INFINITY;
}

static bool is_set(const json_t *mark) {
    return mark && !json_is_false(mark) && !json_is_null(mark);
}

MaterialView kiln_material_view(const Document *document, uint32_t material) {
    const json_t *json = material_json(document, material);
    const json_t *normal = json_object_get(json, "normalTexture");
    const json_t *occlusion = json_object_get(json, "occlusionTexture");
    const json_t *coat = kiln_extension(json, "KHR_materials_clearcoat");
    const json_t *lecodes = json_object_get(json_object_get(json, "extras"), "lecodes");
    MaterialView view = {.alpha_mode = kiln_alpha_mode(document, material),
                         .alpha_cutoff = number_of(json, "alphaCutoff", 0.5),
                         .is_double_sided = json_is_true(json_object_get(json, "doubleSided")),
                         .is_unlit = kiln_extension(json, "KHR_materials_unlit") != NULL,
                         .is_impostor = kiln_own_extra(json, "impostor") != NULL,
                         .has_own_wind =
                             is_set(kiln_own_extra(json, "wind")) || is_set(json_object_get(lecodes, "wind")),
                         .normal_scale = number_of(normal, "scale", 1),
                         .normal_texture = kiln_texture_slot(document, normal),
                         .occlusion_strength = saturate(number_of(occlusion, "strength", 1)),
                         .occlusion_texture = kiln_texture_slot(document, occlusion),
                         .clearcoat = saturate(number_of(coat, "clearcoatFactor", 0)),
                         .clearcoat_roughness = saturate(number_of(coat, "clearcoatRoughnessFactor", 0))};
    read_reflectance(document, json, &view);
    read_emission(document, json, &view);
    read_transmission(document, json, &view);
    return view;
}

// KHR_materials_ior and KHR_materials_specular. The colour's factor may exceed 1.
static void read_specular(const json_t *material, const json_t *specular, Reflectance *factors) {
    const double ior = fmax(number_of(kiln_extension(material, "KHR_materials_ior"), "ior", 1.5), 0);
    const double amplitude = (ior - 1) / (ior + 1);
    factors->specular = saturate(number_of(specular, "specularFactor", 1));
    for (size_t c = 0; c < 3; c++) {
        const double tint = finite_or(json_array_get(json_object_get(specular, "specularColorFactor"), c), 1);
        factors->specular_color[c] = (float)(amplitude * amplitude * fmax(tint, 0));
    }
}

static void read_film(const json_t *film, Reflectance *factors) {
    factors->iridescence = saturate(number_of(film, "iridescenceFactor", 0));
    factors->film_ior = fmaxf(number_of(film, "iridescenceIor", 1.3), 1);
    factors->film_thickness[0] = fmaxf(number_of(film, "iridescenceThicknessMinimum", 100), 0);
    factors->film_thickness[1] = fmaxf(number_of(film, "iridescenceThicknessMaximum", 400), 0);
}

static bool is_black(const float color[3]) {
    return color[0] == 0 && color[1] == 0 && color[2] == 0;
}

ReflectanceView kiln_reflectance_view(const Document *document, uint32_t material, const MaterialView *view) {
    const json_t *json = material_json(document, material);
    const json_t *specular = view->is_specular_glossiness ? NULL : kiln_extension(json, "KHR_materials_specular");
    const json_t *coat = view->clearcoat > 0 ? kiln_extension(json, "KHR_materials_clearcoat") : NULL;
    const json_t *coat_normal = json_object_get(coat, "clearcoatNormalTexture");
    const json_t *sheen = kiln_extension(json, "KHR_materials_sheen");
    const json_t *film = kiln_extension(json, "KHR_materials_iridescence");
    Reflectance factors = {.metallic = view->metallic,
                           .roughness = view->roughness,
                           .is_specular_glossiness = view->is_specular_glossiness,
                           .occlusion_strength = view->occlusion_strength,
                           .clearcoat = view->clearcoat,
                           .clearcoat_roughness = view->clearcoat_roughness,
                           .clearcoat_normal_scale = number_of(coat_normal, "scale", 1),
                           .sheen_roughness = saturate(number_of(sheen, "sheenRoughnessFactor", 0)),
                           .transmission = view->transmission,
                           .optical_depth = (double)view->thickness / view->attenuation_distance};
    read_film(film, &factors);
    read_specular(json, specular, &factors);
    if (view->is_specular_glossiness) {
        memcpy(factors.specular_color, view->specular, sizeof factors.specular_color);
    }
    read_color(sheen, "sheenColorFactor", 0, factors.sheen, 3);
    memcpy(factors.emission, view->emissive, sizeof factors.emission);
    memcpy(factors.attenuation_color, view->attenuation_color, sizeof factors.attenuation_color);
    sheen = is_black(factors.sheen) ? NULL : sheen;
    film = factors.iridescence > 0 ? film : NULL;
    const TextureSlot empty = kiln_texture_slot(document, NULL);
    const bool transmits = factors.transmission > 0;
    return (ReflectanceView){
        factors,
        {
            [MAP_METALLIC_ROUGHNESS] = view->metallic_roughness_texture,
            [MAP_OCCLUSION] = factors.occlusion_strength > 0 ? view->occlusion_texture : empty,
            [MAP_SPECULAR] = slot_of(document, specular, "specularTexture"),
            [MAP_CLEARCOAT] = slot_of(document, coat, "clearcoatTexture"),
            [MAP_CLEARCOAT_ROUGHNESS] = slot_of(document, coat, "clearcoatRoughnessTexture"),
            [MAP_IRIDESCENCE] = slot_of(document, film, "iridescenceTexture"),
            [MAP_FILM_THICKNESS] = slot_of(document, film, "iridescenceThicknessTexture"),
            [MAP_TRANSMISSION] = transmits ? view->transmission_texture : empty,
            [MAP_THICKNESS] = transmits && factors.optical_depth > 0 ? view->thickness_texture : empty,
            [MAP_CLEARCOAT_NORMAL] = kiln_texture_slot(document, coat_normal),
            [MAP_EMISSION] = is_black(factors.emission) ? empty : view->emissive_texture,
            [MAP_SPECULAR_COLOR] = slot_of(document, specular, "specularColorTexture"),
            [MAP_SPECULAR_GLOSSINESS] = view->specular_glossiness_texture,
            [MAP_SHEEN] = slot_of(document, sheen, "sheenColorTexture"),
            [MAP_SHEEN_ROUGHNESS] = slot_of(document, sheen, "sheenRoughnessTexture"),
        }};
}

bool kiln_has_volume(const Document *document, uint32_t material) {
    return kiln_extension(material_json(document, material), "KHR_materials_volume") != NULL;
}

TangentUse kiln_tangent_use(const Document *document, uint32_t material) {
    const json_t *json = material_json(document, material);
    const json_t *normal = json_object_get(json, "normalTexture");
    if (normal) {
        return (TangentUse){TANGENTS_FOR_NORMALS, kiln_slot_uv_set(normal)};
    }
    const json_t *coat = json_object_get(kiln_extension(json, "KHR_materials_clearcoat"), "clearcoatNormalTexture");
    const json_t *anisotropy = kiln_extension(json, "KHR_materials_anisotropy");
    const json_t *texture = coat ? coat : json_object_get(anisotropy, "anisotropyTexture");
    return texture ? (TangentUse){TANGENTS_REQUIRED, kiln_slot_uv_set(texture)}
                   : (TangentUse){anisotropy ? TANGENTS_FOR_ANISOTROPY : TANGENTS_UNUSED, 0};
}

uint32_t kiln_core_color_texture(const Document *document, uint32_t material) {
    const json_t *pbr = json_object_get(material_json(document, material), "pbrMetallicRoughness");
    return kiln_json_index_or(json_object_get(pbr, "baseColorTexture"), "index", KILN_NONE);
}

const json_t *kiln_variant_mappings(const Primitive *primitive) {
    return json_object_get(kiln_extension(primitive->rest, KILN_VARIANTS), "mappings");
}

uint32_t kiln_material_choices(const Primitive *primitive) {
    return 1 + (uint32_t)json_array_size(kiln_variant_mappings(primitive));
}

uint32_t kiln_material_choice(const Primitive *primitive, uint32_t choice) {
    const json_t *mapping = choice ? json_array_get(kiln_variant_mappings(primitive), choice - 1) : NULL;
    return choice ? kiln_json_index_or(mapping, "material", KILN_NONE) : primitive->material;
}

bool kiln_primitive_blends(const Document *document, const Primitive *primitive) {
    bool blends = false;
    for (uint32_t choice = 0; !blends && choice < kiln_material_choices(primitive); choice++) {
        blends = kiln_alpha_mode(document, kiln_material_choice(primitive, choice)) == ALPHA_BLEND;
    }
    return blends;
}
