// Removes the objects that passes have left without a use.
#pragma once

#include "gltf/document.h"

// Drops each object of `kind` that is neither referred to nor pinned, and renumbers. An object that replaces a dropped
// one takes its place in the list. In a frozen document the places of the loaded objects stay filled and in order.
// False when memory runs out.
bool kiln_compact(Document *document, Kind kind);
