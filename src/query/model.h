// A document's nodes as a model to draw or trace.
#pragma once

#include "gltf/hierarchy.h"
#include "query/model/geometry.h"
#include "query/scene.h"

// Where an instance came from.
typedef struct Provenance {
    uint32_t node;
    uint32_t primitive;
    uint32_t instance;
} Provenance;

typedef struct Gathered {
    Model model;
    const Provenance *sources; // one for each instance
} Gathered;

typedef struct Gathering {
    const Document *document;
    const RenderMaterials *materials;
    const Matrix *world; // for each node
    const bool *shown;   // for each node
    // For each node, its morph weights in place of those in the file; or NULL.
    const Numbers *weights;
    // The only nodes to look at; or NULL.
    const Indices *among;
} Gathering;

// An instance for each triangle primitive of each GPU instance of each node that is shown. Instances of one primitive
// share their geometry, unless skins or morph weights deform it. Check the arena before use.
Gathered kiln_model_gather(const Gathering *gathering, Arena *arena);
