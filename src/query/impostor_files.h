// Under --lod-style files, impostors wait in the document, drawn by no node, until the files are written.
#pragma once

#include "gltf/document.h"

// In the last level's note: for each impostor, in the order of their meshes, its scene and its node's name.
#define KILN_IMPOSTOR_SCENES "impostorScenes"

// Both change a clone of the document, and return false when memory runs out.
bool kiln_keep_only_impostors(Document *document, const json_t *note);
bool kiln_drop_impostors(Document *document);
