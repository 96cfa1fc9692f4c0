// Removes objects that should never have been in the input.
#pragma once

#include "gltf/document.h"

// Moves object i to table[i], or removes it if that is KILN_NONE, and renumbers. The `kept` objects stay in order, and
// count as loaded. Check the document's arena afterwards.
void kiln_remove_objects(Document *document, Kind kind, const uint32_t *table, uint32_t kept);
