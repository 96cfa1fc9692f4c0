#include "query/materials.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <string.h>

AlphaMode kiln_alpha_mode(const Document *document, uint32_t material) {
    const json_t *json = material == KILN_NONE ? NULL : document->materials.items[material].object.rest;
    const char *mode = kiln_json_text_or(json, "alphaMode", "");
    return strcmp(mode, "BLEND") == 0 ? ALPHA_BLEND : strcmp(mode, "MASK") == 0 ? ALPHA_MASK : ALPHA_OPAQUE;
}

static const json_t *base_color_member(const json_t *material, const char *key, const char *glossy_key) {
    const json_t *glossy = kiln_extension(material, "KHR_materials_pbrSpecularGlossiness");
    return glossy ? json_object_get(glossy, glossy_key)
                  : json_object_get(json_object_get(material, "pbrMetallicRoughness"), key);
}

const json_t *kiln_base_color_factor(const json_t *material) {
    return base_color_member(material, "baseColorFactor", "diffuseFactor");
}

const json_t *kiln_base_color_texture(const json_t *material) {
    return base_color_member(material, "baseColorTexture", "diffuseTexture");
}

EdgeMode kiln_texture_edge(const Document *document, uint32_t texture, const char *key) {
    enum {
        CLAMP_TO_EDGE = 33071,
        MIRRORED_REPEAT = 33648
    };
    const uint32_t sampler = document->textures.items[texture].sampler;
    const uint32_t wrap =
        kiln_json_index_or(sampler == KILN_NONE ? NULL : document->samplers.items[sampler].object.rest, key, 0);
    return wrap == CLAMP_TO_EDGE ? EDGE_CLAMP : wrap == MIRRORED_REPEAT ? EDGE_MIRROR : EDGE_REPEAT;
}

bool kiln_primitive_blends(const Document *document, const Primitive *primitive) {
    const json_t *mappings = json_object_get(kiln_extension(primitive->rest, KILN_VARIANTS), "mappings");
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        if (kiln_alpha_mode(document, kiln_json_index_or(json_array_get(mappings, i), "material", KILN_NONE)) ==
            ALPHA_BLEND) {
            return true;
        }
    }
    return kiln_alpha_mode(document, primitive->material) == ALPHA_BLEND;
}
