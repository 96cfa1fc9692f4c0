// A document's primitives and nodes as a model to draw or trace.
#pragma once

#include "gltf/hierarchy.h"
#include "query/render_materials.h"
#include "query/scene.h"
#include "query/streams.h"

// With the primitive's own vertex numbers, and at rest. Points and lines give no triangles. Foliage data in COLOR_0 is
// no colour, and is left out.
Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const RenderMaterials *materials,
                            Arena *arena);

void kiln_geometry_morph(const Document *document, const Primitive *primitive, Numbers weights, Geometry *geometry,
                         Arena *arena);

// A skin in one pose.
typedef struct Skeleton {
    Matrix frame;           // from the space that skinned vertices are given in to the world
    const Matrix *matrices; // for each joint, into that space: the identity when the skin is in its bind pose
    uint32_t joint_count;
} Skeleton;

Skeleton kiln_skeleton_pose(const Document *document, const Skin *skin, const Matrix *world, Arena *arena);
void kiln_geometry_skin(const Document *document, const Primitive *primitive, const Skeleton *skeleton,
                        Geometry *geometry, Arena *arena);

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
