// What passes need to know about materials.
#pragma once

#include "gltf/document.h"
#include "trace/model.h"

// KILN_NONE is the default material.
AlphaMode kiln_alpha_mode(const Document *document, uint32_t material);
// Under its own material, or that of any variant.
bool kiln_primitive_blends(const Document *document, const Primitive *primitive);
