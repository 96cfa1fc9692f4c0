// A skin in a spread of poses: samples of the clips that move it, or its joints bent when none does.
#pragma once

#include "base/buckets.h"
#include "gltf/hierarchy.h"
#include "gltf/keyframes.h"
#include "query/scene.h"

// A translation, a rotation and a scale, by KeyPart.
typedef struct LocalPose {
    double parts[PART_COUNT][4];
} LocalPose;

// The identity for a transform that is a matrix.
LocalPose kiln_local_pose(const Transform *transform);

// A channel that moves a node.
typedef struct NodeChannel {
    uint32_t animation;
    uint32_t track;
    KeyPart part;
} NodeChannel;

// What all the skins of a document are posed from.
typedef struct Rig {
    const Document *document;
    const Hierarchy *hierarchy;
    const Matrix *world;
    const uint32_t *rank; // each node's place in the hierarchy's order
    const NodeChannel *channels;
    Buckets channels_of_node;
    Buckets nodes_of_skin; // those with a mesh
    // For each node, or NULL for the document's. A caller that sets these sets `world` to match.
    const Transform *rest;
} Rig;

// The scene needs `world`, and must outlive the result. Check the arena before use.
Rig kiln_rig_build(const SceneView *scene, Arena *arena);

typedef struct Poses {
    uint32_t joint_count;
    const uint32_t *parents; // each joint's nearest ancestor among the joints, or KILN_NONE
    const uint32_t *order;   // each joint after its ancestors
    const Vec3 *pivots;      // in the world, at rest
    // From the mesh's space to the world, for each joint of each pose. Pose 0 is the rest pose.
    const Matrix *matrices;
    uint32_t pose_count;
    double scale; // metres for each unit of the mesh, in the pose where it is largest
} Poses;

// Check the arena before use.
Poses kiln_poses_sample(const Rig *rig, uint32_t skin, Arena *arena);
