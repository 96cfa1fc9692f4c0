// Baked occlusion as vertex colours, to be looked at.
#pragma once

#include "query/model.h"

// The same model, where primitives in the foliage layout are grey by sky times cavity. A tint is in the colours
// already. Check the arena before use.
Model kiln_model_showing_occlusion(const Document *document, const Gathered *gathered, Arena *arena);
