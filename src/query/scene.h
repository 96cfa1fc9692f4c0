// Which nodes a viewer draws.
#pragma once

#include "base/buckets.h"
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

// The nodes' places when the levels that MSFT_lod lists stand in for their level 0. Check the arena before use.
Hierarchy kiln_hierarchy_with_levels(const Document *document, Arena *arena);

// For each node, whether it is in `scene` when every chain is at `level`, or at its last if it has fewer. KILN_NONE is
// the scene that a viewer opens, or every node in a file without scenes. `hierarchy` is the one with levels. Check the
// arena before use.
bool *kiln_nodes_shown(const Document *document, const Hierarchy *hierarchy, uint32_t scene, uint32_t level,
                       Arena *arena);
// The same, whatever scene they are in.
bool *kiln_nodes_at_level(const Document *document, const Hierarchy *hierarchy, const ChainLink *links, uint32_t level,
                          Arena *arena);

// Lists one scene after another, each in time for its own size.
typedef struct SceneLister {
    const Document *document;
    const Hierarchy *hierarchy;
    Buckets followers; // each node's children, and the roots that stand in for it
    bool *is_listed;
    Indices nodes; // ascending; those of every level, hidden or not
} SceneLister;

// Check the arena before use.
SceneLister kiln_scene_lister(const Document *document, const Hierarchy *hierarchy, const ChainLink *links,
                              Arena *arena);
void kiln_scene_list(SceneLister *lister, uint32_t scene);

// The most levels that any chain has, level 0 included. Check the arena before use.
uint32_t kiln_level_count(const Document *document, const Hierarchy *hierarchy, Arena *arena);
