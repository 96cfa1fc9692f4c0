// Which nodes a viewer draws.
#pragma once

#include "base/buckets.h"
#include "query/lod_chains.h"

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
