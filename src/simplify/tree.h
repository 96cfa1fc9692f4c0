// Finds the triangle of a surface that is nearest to a point.
#pragma once

#include "base/pool.h"
#include "mesh/triangles.h"
#include "simplify/lanes.h"

enum {
    MAX_TREE_DEPTH = 16
};

// A box in each lane.
typedef struct TreeNode {
    Lanes low, high;
} TreeNode;

// The triangles are in spatial order already, so each node simply holds the next four of the layer below.
typedef struct Tree {
    const Float4 *positions;
    Triangles triangles;
    const TreeNode *layers[MAX_TREE_DEPTH]; // the first has a box for every four triangles
    uint32_t depth;
} Tree;

// Both are borrowed, and there is at least one triangle. Check the arena before use.
Tree kiln_tree_build(Pool *pool, const Float4 *positions, Triangles triangles, Arena *arena);

typedef struct Nearest {
    uint32_t triangle;
    float distance;
} Nearest;

// The search is quicker the nearer the triangle `guess` is. It ends at the first triangle within `enough`.
Nearest kiln_tree_nearest(const Tree *tree, Float4 position, uint32_t guess, float enough);

static inline Float4 tree_corner(const Tree *tree, uint32_t triangle, size_t corner) {
    return tree->positions[tree->triangles.indices[(size_t)triangle * 3 + corner]];
}
