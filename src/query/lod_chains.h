// The levels of detail that a document already has, by MSFT_lod or by names that end in _LOD<n>.
#pragma once

#include "gltf/hierarchy.h"

// A node's place in a chain, which its descendants share.
typedef struct ChainLink {
    uint32_t head; // the node at the top of level 0, or KILN_NONE outside any chain
    uint32_t level;
} ChainLink;

// In the extras of each file of a set of level files.
#define KILN_LEVEL_FILES_RECORD "levelFiles"

// The length of a name without its _LOD<n>.
size_t kiln_stem_length(const char *name);
// Whether a mesh is pictures of the model, which no pass works on. KILN_NONE is not.
bool kiln_is_impostor(const Document *document, uint32_t mesh);

// Whether it was written as x_LOD<n>.glb.
bool kiln_is_lower_level_file(const Document *document);
// Whether it was written as that, or as the x.glb beside it.
bool kiln_is_level_file(const Document *document);

// One for each node. A lower level whose level 0 is missing is its own head. Check the arena before use.
ChainLink *kiln_find_chains(const Document *document, const Hierarchy *hierarchy, Arena *arena);

// A shallow copy whose nodes hold the meshes of `level`, if the document's levels are yet to be written as files. Check
// the arena before use.
Document kiln_document_at_level(const Document *whole, uint32_t level, Arena *arena);
