// A skin's inverse bind matrices.
#pragma once

#include "base/vector.h"
#include "gltf/document.h"

// One for each joint; the identity where the file has none. Check the arena before use.
const Matrix *kiln_inverse_binds(const Document *document, const Skin *skin, Arena *arena);
