// Cuts a clone of a document down to what the file of one level holds. Each function returns false when memory runs
// out.
#pragma once

#include "gltf/document.h"

// Lights, cameras, colliders and engine hints are only in level 0's file, which a game keeps loaded. Their nodes stay,
// empty, so that all the files are numbered alike.
bool kiln_drop_components(const Document *source, Document *level);

// Levels that differ in their nodes wait for their files as one MSFT_lod chain, under the scene's one root. Puts one
// level right under the root, and drops all that only the others use.
bool kiln_keep_one_level(Document *document, uint32_t level);

// Under --lod-style files, impostors wait in the document, drawn by no node, until the files are written. This key is
// in the last level's note: for each impostor, in the order of their meshes, its scene and its node's name.
#define KILN_IMPOSTOR_SCENES "impostorScenes"

bool kiln_keep_only_impostors(Document *document, const json_t *note);
bool kiln_drop_impostors(Document *document);
