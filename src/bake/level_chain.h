// Levels that differ in their nodes wait for their files as one MSFT_lod chain, under the scene's one root.
#pragma once

#include "gltf/document.h"

// Puts one level right under the root, and drops all that only the others use. False when memory runs out.
bool kiln_keep_one_level(Document *document, uint32_t level);
