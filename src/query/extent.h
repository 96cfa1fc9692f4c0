// The box round what nodes draw at rest, in time linear in the file's size.
#pragma once

#include "query/scene.h"

// Exact, until the vertices have been visited a few times over. From then on a mesh that is turned or deformed counts
// by the corners of its own box. The scene needs `world` and `is_shown`. Check the arena before use.
Box kiln_extent(const SceneView *scene, Arena *arena);
