// Keeps a second bake from merging what the first left apart.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "passes/settings.h"

// The passes after merging can remove its reasons: copies of a shape get lightmap UVs of their own, welding makes a
// shape small, and primitives gain the attributes that they lacked. This marks the meshes that could now be merged.
bool kiln_settle_merge(const Work *work, const BakeSettings *settings, Document *document);
