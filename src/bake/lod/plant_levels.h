// Divides a level's triangles between a mesh's bark and its leaves, and joins the two again.
#pragma once

#include "bake/lod/leaves.h"
#include "bake/lod/parts.h"

// The bark's part of a level of `triangles`; at least 1.
size_t kiln_bark_goal(const Leaves *leaves, size_t triangles);

typedef struct PlantGoal {
    size_t asked;  // triangles of the whole level
    size_t target; // the same, less any undercut
    size_t bark;   // the triangles that the level's bark has
} PlantGoal;

// The leaves of the next level. Check both arenas before use.
LeafLevel kiln_leaves_next_level(Leaves *leaves, PlantGoal goal, Arena *arena, Arena *results);

// As kiln_parts_build.
LevelPart *kiln_plant_parts_build(const Leaves *leaves, const Simplified *bark, const LeafLevel *level, Arena *scratch,
                                  Arena *results);
