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

// Gives the bytes behind a URI, percent-decoded. They are copied before the next call.
typedef bool ResourceReader(void *context, const char *uri, Bytes *bytes);

typedef struct ReadSettings {
    const char *root; // a further folder that URIs may reach, or NULL
    TextList keep_extensions;
    TextList drop_extensions;
    ResourceReader *reader; // for a document in memory; may be NULL
    void *reader_context;
} ReadSettings;

// `document` starts out empty apart from its storage, and must be freed whatever the result.
bool kiln_gltf_read_file(const Work *work, const char *path, const ReadSettings *settings, Document *document);
// Reads what a URI of the model at `path` names into the document's storage, by the same rules.
bool kiln_gltf_fetch(const Work *work, const char *path, const char *uri, const ReadSettings *settings,
                     Document *document);
// Borrows `file`.
bool kiln_gltf_read_memory(const Work *work, Bytes file, const ReadSettings *settings, Document *document);
