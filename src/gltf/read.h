// Loads a .glb or .gltf, undoes its compression, and checks it.
#pragma once

#include "base/text.h"
#include "base/work.h"
#include "gltf/document.h"

enum {
    KILN_MAX_NESTING = 512,
    KILN_MAX_OBJECTS = 1 << 24, // of each kind
};

#define KILN_MAX_DECODED_SIZE ((uint64_t)8 << 30)

// `document` starts out empty apart from its storage, and must be freed whatever the result.
bool kiln_gltf_read_file(const Work *work, const char *path, const kiln_read_options *settings, Document *document);
// Reads what a URI of the model at `path` names into the document's storage, by the same rules.
bool kiln_gltf_fetch(const Work *work, const char *path, const char *uri, const kiln_read_options *settings,
                     Document *document);
// Borrows `file`.
bool kiln_gltf_read_memory(const Work *work, Bytes file, const kiln_read_options *settings, Document *document);
