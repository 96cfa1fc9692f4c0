// Bundles of flags for common kinds of asset.
#pragma once

#include "options/layers.h"

// Appends the flags of the presets that the layers name, less those that the layers' profile cannot load. False when
// memory runs out.
bool kiln_presets_expand(const Layer *layers, size_t count, Arena *arena, Layer *flags);
