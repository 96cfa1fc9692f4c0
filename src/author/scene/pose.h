// A node's transform, and the steps that bring it into glTF's space. M is the mirror along one axis.
#pragma once

#include "base/vector.h"
#include "gltf/objects.h"

#include <kiln/scene.h>

typedef struct ScenePose {
    bool is_matrix;
    Matrix matrix;
    double translation[3];
    double rotation[4];
    double scale[3];
} ScenePose;

ScenePose kiln_scene_pose(const kiln_scene_node *node);
// T becomes M T M, which does to mirrored content what T did to the original.
void kiln_scene_pose_convert(ScenePose *pose, size_t axis);
// T becomes T M.
void kiln_scene_pose_mirror_content(ScenePose *pose, size_t axis);
// Follows the transform with the quarter turn that takes +Z to +Y.
void kiln_scene_pose_to_y_up(ScenePose *pose);

bool kiln_scene_pose_mirrors(const ScenePose *pose);
bool kiln_scene_pose_is_identity(const ScenePose *pose, double tolerance);
// Leaves out the parts that are at their defaults. Check the arena afterwards.
Transform kiln_scene_pose_keep(const ScenePose *pose, Arena *arena);
