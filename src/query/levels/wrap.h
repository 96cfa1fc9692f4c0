// Puts a whole scene under one node, which is level 0 of a chain. Lights, cameras, colliders and sockets go beside that
// node, so that they stay on at every level.
#pragma once

#include "gltf/channels.h"
#include "query/node_roles.h"
#include "query/scene.h"

// It describes the nodes that the document had when it was planned.
typedef struct Wrapping {
    Document *document;
    const SceneView *scene;
    Arena *scratch;
    bool keeps_asset_root;   // the chain goes under the root that turns compiled parts upright
    const bool *stays_on;    // the node is outside the chain
    const bool *is_obstacle; // it must be outside the chain, and yet a mesh that is drawn is on it or below it
    uint32_t *room;
    uint32_t *places;
    Copies *copies; // made on first use
} Wrapping;

typedef struct Wrapper {
    uint32_t root; // the scene's only one
    uint32_t head; // its child <stem>_LOD0
} Wrapper;

// The scene needs `roles`, `is_joint` and `is_moved`. Check `scratch` before use.
Wrapping kiln_wrapping_plan(Document *document, const SceneView *scene, Arena *scratch);

// For the rest, the scene's roots must be distinct and have no parents.

// The root that stays, and hands its children and its mesh to level 0; or KILN_NONE where a new root is made.
uint32_t kiln_kept_root(const Wrapping *wrapping, uint32_t scene);
// Why the scene cannot be wrapped, or NULL.
const char *kiln_wrap_obstacle(const Wrapping *wrapping, uint32_t scene);
// A new root is called `stem`. No node changes its index. Check the document's arena.
Wrapper kiln_wrap_scene(Wrapping *wrapping, uint32_t scene, const char *stem);
