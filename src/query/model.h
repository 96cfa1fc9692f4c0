// A document's primitives and nodes as a model to draw or trace.
#pragma once

#include "gltf/hierarchy.h"
#include "query/render_materials.h"
#include "query/scene.h"
#include "query/streams.h"

// A primitive at rest, with its own vertex numbers. Check the arena after this and each function below. Points and
// lines give no triangles. Foliage data in COLOR_0 is no colour, and is left out.
Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const RenderMaterials *materials,
                            Arena *arena);

// The node's morph weights, or else its mesh's, without trailing zeros.
Numbers kiln_node_weights(const Document *document, const Node *node);
void kiln_geometry_morph(const Document *document, const Primitive *primitive, Numbers weights, Geometry *geometry,
                         Arena *arena);

// A skin in one pose.
typedef struct Skeleton {
    Matrix frame;           // from the space that skinned vertices are given in to the world
    const Matrix *matrices; // for each joint, into that space: the identity when the skin is in its bind pose
    uint32_t joint_count;
} Skeleton;

// NULL for a node without a skin. `skeletons` starts zeroed, and keeps the pose of each skin for the next call.
const Skeleton *kiln_node_skeleton(const SceneView *scene, const Node *node, Skeleton *skeletons, Arena *arena);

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
    SceneView scene; // with `world`
    const RenderMaterials *materials;
    const bool *shown;    // for each node
    const Indices *among; // the only nodes to look at, or NULL
} Gathering;

// An instance for each triangle primitive of each GPU instance of each node that is shown. Instances of one primitive
// share their geometry, unless skins or morph weights deform it. Check the arena before use.
Gathered kiln_model_gather(const Gathering *gathering, Arena *arena);
