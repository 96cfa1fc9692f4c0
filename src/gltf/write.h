// Writes a document as it stands. What nothing refers to is written too: pruning is a pass.
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "base/work.h"
#include "gltf/document.h"

typedef struct Destination {
    const Document *document;
    const char *path; // one that ends in .gltf gets a .bin and its images beside it; any other gets a GLB
    uint64_t *size;   // receives the bytes of all those, less the images that an earlier destination shares
} Destination;

// No file gets its name before all are complete, and none replaces one of `inputs`.
bool kiln_gltf_write_files(const Work *work, const Destination *destinations, size_t count, const InputFiles *inputs);
bool kiln_gltf_write_memory(const Work *work, const Document *document, ByteBuffer *glb);

static inline bool kiln_is_model_path(const char *path) {
    return kiln_text_ends_folded(path, ".glb") || kiln_text_ends_folded(path, ".gltf");
}
