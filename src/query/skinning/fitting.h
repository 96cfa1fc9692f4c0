// Brings a skin under a number of joints, at the least cost to its poses.
#pragma once

#include "query/skinning/folding.h"
#include "query/skinning/influences.h"

typedef struct SkinnedPart {
    const Primitive *primitive;
    const float *positions;
    Influences influences;
} SkinnedPart;

// The vertices that a skin deforms.
typedef struct Skinned {
    SkinnedPart *parts;
    uint32_t part_count;
} Skinned;

// Check the arena before use.
Skinned kiln_skinned_read(const Document *document, Indices meshes, uint32_t joint_count, Arena *arena);

typedef struct JointFitting {
    Folding folding;
    uint32_t dropped; // joints without weight
    uint32_t folded;
} JointFitting;

// `limit` is at least 1. Check the arena before use.
JointFitting kiln_fit_joints(const Skinned *skinned, const Poses *poses, uint32_t limit, Arena *arena);

// What takes a point to the step between its places under two transforms.
static inline Matrix kiln_matrix_difference(const Matrix *a, const Matrix *b) {
    Matrix difference;
    for (size_t i = 0; i < 16; i++) {
        difference.m[i] = a->m[i] - b->m[i];
    }
    return difference;
}

// The longest such step of any point in a box that is not empty.
static inline double kiln_furthest_in_box(const Matrix *difference, const Box *box) {
    double most = 0;
    for (uint32_t i = 0; i < 8; i++) {
        const Vec3 step = kiln_transform_point(difference, kiln_box_corner(box, i));
        most = KILN_MAX(kiln_dot(step, step), most);
    }
    return sqrt(most);
}
