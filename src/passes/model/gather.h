// A document's nodes as a model to draw or trace.
#pragma once

#include "gltf/hierarchy.h"
#include "passes/model/paints.h"

// With the primitive's own vertex numbers, and at rest. Points and lines give no triangles. Check the arena before use.
Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const Paints *paints, Arena *arena);

// Where a placement came from.
typedef struct Provenance {
    uint32_t node;
    uint32_t primitive;
    uint32_t instance;
} Provenance;

typedef struct Gathered {
    Model model;
    const Provenance *sources; // one for each placement
} Gathered;

typedef struct Gathering {
    const Document *document;
    const Paints *paints;
    const Matrix *world; // for each node
    const bool *shown;   // for each node
    // For each node, its morph weights in place of those in the file; or NULL.
    const Numbers *weights;
} Gathering;

// A placement for each triangle primitive of each GPU instance of each node that is shown. Placements of one primitive
// share their geometry, unless skins or morph weights deform it. Check the arena before use.
Gathered kiln_model_gather(const Gathering *gathering, Arena *arena);

// The nodes' places when the levels that MSFT_lod lists stand in for their level 0. Check the arena before use.
Hierarchy kiln_hierarchy_with_levels(const Document *document, Arena *arena);

// For each node, whether it is in `scene` when every chain is at `level`, or at its last if it has fewer. KILN_NONE is
// the scene that a viewer opens, or every node in a file without scenes. `hierarchy` is the one with levels. Check the
// arena before use.
bool *kiln_nodes_shown(const Document *document, const Hierarchy *hierarchy, uint32_t scene, uint32_t level,
                       Arena *arena);
// The most levels that any chain has, level 0 included. Check the arena before use.
uint32_t kiln_level_count(const Document *document, const Hierarchy *hierarchy, Arena *arena);
