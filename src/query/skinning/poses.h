// A skin in a spread of poses: samples of the clips that move it, or its joints bent when none does.
#pragma once

#include "base/buckets.h"
#include "gltf/hierarchy.h"
#include "query/scene.h"

// What all the skins of a document are posed from.
typedef struct Stage {
    const Document *document;
    const Hierarchy *hierarchy;
    const Matrix *world;
    const uint32_t *rank; // each node's place in the hierarchy's order
    const struct Mover *movers;
    Buckets movers_of_node;
    Buckets nodes_of_skin; // those with a mesh
} Stage;

// The scene needs `world`, and must outlive the result. Check the arena before use.
Stage kiln_stage_build(const SceneView *scene, Arena *arena);

typedef struct Poses {
    uint32_t joint_count;
    const uint32_t *parents; // each joint's nearest ancestor among the joints, or KILN_NONE
    const uint32_t *order;   // each joint after its ancestors
    const Vec3 *pivots;      // in the world, at rest
    // From the mesh's space to the world, for each joint of each pose. Pose 0 is the rest pose.
    const Matrix *matrices;
    uint32_t pose_count;
    double scale; // metres for each unit of the mesh, at rest
} Poses;

// Check the arena before use.
Poses kiln_poses_sample(const Stage *stage, uint32_t skin, Arena *arena);
