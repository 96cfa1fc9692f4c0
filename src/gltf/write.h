// Writes a document as it stands. What nothing refers to is written too: pruning is a pass.
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "base/work.h"
#include "gltf/document.h"

// A path that ends in .gltf gets a .bin and its images beside it; any other gets a GLB. `*size` is the bytes of all.
bool kiln_gltf_write_file(const Work *work, const Document *document, const char *path, uint64_t *size);
bool kiln_gltf_write_memory(const Work *work, const Document *document, ByteBuffer *glb);

static inline bool kiln_is_model_path(const char *path) {
    return kiln_text_ends_folded(path, ".glb") || kiln_text_ends_folded(path, ".gltf");
}
