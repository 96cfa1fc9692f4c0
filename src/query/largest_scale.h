// How large each node gets. Its size at rest can say nothing: an object that pops up in a clip rests at scale 0.
#pragma once

#include "query/skinning/poses.h"

// Each array has an item for each node.
typedef struct LargestScales {
    // At rest, except that a node that rests at next to no size has the largest scale that a clip gives it.
    const Transform *shown;
    const Matrix *shown_world;
    const Matrix *largest_world; // in that pose or in any clip, where the node's longest axis is longest
} LargestScales;

// The scene needs `spans`, and the rig is that scene's. Check the arena before use.
LargestScales kiln_largest_scales(const SceneView *scene, const Rig *rig, Arena *arena);
