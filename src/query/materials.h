// What passes need to know about materials.
#pragma once

#include "gltf/document.h"
#include "trace/model.h"

// KILN_NONE is the default material.
AlphaMode kiln_alpha_mode(const Document *document, uint32_t material);
// The base colour's factor and textureInfo, or those that specular-glossiness has in their place. Each may be NULL.
const json_t *kiln_base_color_factor(const json_t *material);
const json_t *kiln_base_color_texture(const json_t *material);
// `key` is "wrapS" or "wrapT".
EdgeMode kiln_texture_edge(const Document *document, uint32_t texture, const char *key);
// Under its own material, or that of any variant.
bool kiln_primitive_blends(const Document *document, const Primitive *primitive);
