// Tells a plant's leaves from its bark.
#pragma once

#include "gltf/document.h"
#include "options/settings.h"
#include "raster/model.h"

// Whether primitives of this material are leaf cards. Never, unless the asset is said to be a plant. `look` is the
// material's, loaded with at least its cutouts.
bool kiln_is_leaf(const Document *document, const kiln_bake_options *settings, uint32_t material,
                  const RenderMaterial *look);
