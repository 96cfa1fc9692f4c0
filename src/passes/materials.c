#include "passes/materials.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <string.h>

AlphaMode kiln_alpha_mode(const Document *document, uint32_t material) {
    const json_t *json = material == KILN_NONE ? NULL : document->materials.items[material].object.rest;
    const char *mode = kiln_json_text_or(json, "alphaMode", "");
    return strcmp(mode, "BLEND") == 0 ? ALPHA_BLEND : strcmp(mode, "MASK") == 0 ? ALPHA_MASK : ALPHA_OPAQUE;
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
