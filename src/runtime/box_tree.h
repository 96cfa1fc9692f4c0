// A dynamic tree of axis-aligned bounding boxes.
#pragma once

#include "runtime/support.h"

#define TREE_NONE UINT32_MAX

enum {
    // How far the heights of siblings may differ. Strict balance would pair subtrees that are far apart.
    TREE_SLACK = 6,
    // With that slack, a tree of this height has more leaves than 32 bits can number.
    TREE_MAX_HEIGHT = 100,
};

typedef union TreeBounds {
    struct {
        double low[3], high[3];
    };
    double sides[2][3];
} TreeBounds;

typedef struct TreeNode {
    TreeBounds bounds;
    uint32_t parent; // of a spare node, the next spare
    int32_t height;  // 0 for a leaf
    union {
        uint32_t children[2];
        uint32_t item; // of a leaf, whose second child is 0
    };
} TreeNode;

typedef struct BoxTree {
    TreeNode *nodes;
    size_t used, capacity;
    uint32_t root, spare;
} BoxTree;

#define BOX_TREE_EMPTY ((BoxTree){.root = TREE_NONE, .spare = TREE_NONE})

// Half the surface area, which is enough for comparing.
static inline double kiln_rt_bounds_area(const TreeBounds *bounds) {
    const double x = bounds->high[0] - bounds->low[0];
    const double y = bounds->high[1] - bounds->low[1];
    const double z = bounds->high[2] - bounds->low[2];
    return x * y + y * z + z * x;
}

bool kiln_rt_box_tree_reserve(BoxTree *tree, size_t leaves);
// Needs room reserved. Returns the leaf, which keeps its number until it is removed.
uint32_t kiln_rt_box_tree_insert(BoxTree *tree, const TreeBounds *bounds, uint32_t item);
void kiln_rt_box_tree_remove(BoxTree *tree, uint32_t leaf);
