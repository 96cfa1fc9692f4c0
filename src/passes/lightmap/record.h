// The digest in a file's lightmap record, by which a later bake knows that the UVs still suit the geometry. It is of
// the finished file, so what kiln's own passes do cannot outdate it. Both return false when memory runs out.
#pragma once

#include "gltf/document.h"

// Before any pass: removes the digest if the geometry or a node's scale has changed since it was written.
bool kiln_lightmap_check_record(Document *document);
// After the last pass that changes geometry: brings the digest up to date, if there is one.
bool kiln_lightmap_seal_record(Document *document);
