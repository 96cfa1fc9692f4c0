#include "author/scene/pose.h"

#include <string.h>

// Never gives -0.
static void negate(double *value) {
    *value = 0 - *value;
}

ScenePose kiln_scene_pose(const kiln_scene_node *node) {
    ScenePose pose = {.is_matrix = node->use_matrix};
    memcpy(pose.matrix.m, node->matrix, sizeof pose.matrix.m);
    memcpy(pose.translation, node->translation, sizeof pose.translation);
    memcpy(pose.rotation, node->rotation, sizeof pose.rotation);
    memcpy(pose.scale, node->scale, sizeof pose.scale);
    return pose;
}

void kiln_scene_pose_convert(ScenePose *pose, size_t axis) {
    for (size_t i = 0; i < 4; i++) {
        negate(&pose->matrix.m[i * 4 + axis]);
        negate(&pose->matrix.m[axis * 4 + i]);
    }
    negate(&pose->translation[axis]);
    // The rotation's axis is mirrored, and its sense reversed.
    negate(&pose->rotation[(axis + 1) % 3]);
    negate(&pose->rotation[(axis + 2) % 3]);
}

void kiln_scene_pose_mirror_content(ScenePose *pose, size_t axis) {
    for (size_t i = 0; i < 3; i++) {
        negate(&pose->matrix.m[axis * 4 + i]);
    }
    negate(&pose->scale[axis]);
}

static void vector_to_y_up(double xyz[3]) {
    const double y = xyz[1];
    xyz[1] = xyz[2];
    xyz[2] = 0 - y;
}

void kiln_scene_pose_to_y_up(ScenePose *pose) {
    for (size_t column = 0; column < 4; column++) {
        vector_to_y_up(&pose->matrix.m[column * 4]);
    }
    vector_to_y_up(pose->translation);
    const double *q = pose->rotation;
    const double turned[] = {q[0] - q[3], q[1] + q[2], q[2] - q[1], q[3] + q[0]};
    for (size_t i = 0; i < 4; i++) {
        pose->rotation[i] = turned[i] * M_SQRT1_2;
    }
}

static Matrix matrix_of(const ScenePose *pose) {
    return pose->is_matrix ? pose->matrix : kiln_matrix_compose(pose->translation, pose->rotation, pose->scale);
}

bool kiln_scene_pose_mirrors(const ScenePose *pose) {
    const Matrix matrix = matrix_of(pose);
    return kiln_matrix_determinant(&matrix) < 0;
}

static bool is_near(const double *values, const double *wanted, size_t count, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        if (fabs(values[i] - wanted[i]) > tolerance) {
            return false;
        }
    }
    return true;
}

bool kiln_scene_pose_is_identity(const ScenePose *pose, double tolerance) {
    const Matrix matrix = matrix_of(pose);
    return is_near(matrix.m, KILN_IDENTITY.m, 16, tolerance);
}

static const double *keep_unless(const double *values, const double *fallback, size_t count, Arena *arena) {
    return is_near(values, fallback, count, 0) ? NULL : KILN_COPY(arena, double, values, count);
}

Transform kiln_scene_pose_keep(const ScenePose *pose, Arena *arena) {
    if (pose->is_matrix) {
        return (Transform){.matrix = keep_unless(pose->matrix.m, KILN_IDENTITY.m, 16, arena)};
    }
    // Rounding can leave a component of a unit quaternion beyond the range that glTF allows.
    double rotation[4];
    for (size_t i = 0; i < 4; i++) {
        rotation[i] = fmin(fmax(pose->rotation[i], -1), 1);
    }
    return (Transform){.translation = keep_unless(pose->translation, (const double[]){0, 0, 0}, 3, arena),
                       .rotation = keep_unless(rotation, (const double[]){0, 0, 0, 1}, 4, arena),
                       .scale = keep_unless(pose->scale, (const double[]){1, 1, 1}, 3, arena)};
}
