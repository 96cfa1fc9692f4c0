// Fetches the file that a URI names, from where a model may reach.
#pragma once

#include "gltf/read/loader.h"

// The bytes live as long as the document's storage.
bool kiln_read_resource(Loader *loader, const char *uri, Place place, Bytes *bytes);
