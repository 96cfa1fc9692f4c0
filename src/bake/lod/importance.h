// How much an error matters at each vertex: more where an artist says so and on faces and hands, less where it is
// hidden.
#pragma once

#include "bake/lod/surface.h"

struct LodPlan;

// What the pass knows of a mesh. Zero knows of no attribute and no joints, and takes nothing for hidden.
typedef struct ImportanceContext {
    const char *attribute;      // the painted one, or NULL
    const float *joint_factors; // for each joint of its skin, or NULL
    uint32_t joint_count;
    float attached_factor; // of the joint that the whole mesh hangs from, or 0
    double room_size;      // in the mesh's units: a closed part this large may be a room, whose inside is seen
} ImportanceContext;

// Sets `importance` in the levels of each job, and warns if no mesh has the attribute. False when memory runs out.
bool kiln_lod_importance_prepare(struct LodPlan *plan);

// For each vertex of the soup, a positive factor on its error, which is 1 for an ordinary one. NULL when all are
// ordinary. Check the arena afterwards.
const float *kiln_lod_importance(const LodSurface *surface, const ImportanceContext *context, Arena *arena);
