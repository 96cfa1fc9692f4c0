// A file that has loaded, opened again only as far as its outline, for what loading undoes.
#pragma once

#include "gltf/read/loader.h"

// Starts out zeroed, and must stay where it is.
typedef struct Original {
    Document document; // has the declared extensions, and no objects
    Storage storage;
    Report unheard; // loading has said it all
    Work work;

    Loader loader;
} Original;

// False when memory runs out. Close it whatever the result.
bool kiln_original_open(Original *original, const Work *work, const kiln_read_options *settings, Bytes file);
void kiln_original_close(Original *original);

// The compressed bytes of a view of `loaded` that was stored with meshopt.
Bytes kiln_original_packed_view(const Original *original, const Document *loaded, const View *view, Arena *arena);
