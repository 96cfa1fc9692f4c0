// Says the same in less JSON.
#pragma once

#include "gltf/document.h"

// Leaves out what equals glTF's default. With `as_floats`, a number of a node or material that is exactly a float gets
// only the digits that name that float. Check the document's arena afterwards.
void kiln_shorten_json(Document *document, bool as_floats);
