// Removes objects from a document's lists, and renumbers the references to the rest.
#pragma once

#include "gltf/document.h"

// Drops each object of `kind` that is neither referred to nor pinned, and renumbers. An object that replaces a dropped
// one takes its place in the list. In a frozen document the places of the loaded objects stay filled and in order.
// False when memory runs out.
bool kiln_compact(Document *document, Kind kind);

// For objects that should never have been in the input. Moves object i to table[i], or removes it if that is KILN_NONE.
// The `kept` objects stay in order, and count as loaded. Check the document's arena afterwards.
void kiln_remove_objects(Document *document, Kind kind, const uint32_t *table, uint32_t kept);
