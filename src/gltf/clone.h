// Copies that can be changed without touching the original. Immutable data is shared. After any function here but the
// last, check the document's arena.
#pragma once

#include "gltf/document.h"

// NULL gives NULL.
json_t *kiln_clone_json(Storage *storage, const json_t *json);
Primitive kiln_clone_primitive(Storage *storage, const Primitive *primitive);
Mesh kiln_clone_mesh(Storage *storage, const Mesh *mesh);
Node kiln_clone_node(Storage *storage, const Node *node);
Channel kiln_clone_channel(Storage *storage, const Channel *channel);

// The clone allocates from `storage`, which may be the original's, and must not outlive the original's. Free it
// whatever the result.
bool kiln_document_clone(const Document *original, Storage *storage, Document *clone);
