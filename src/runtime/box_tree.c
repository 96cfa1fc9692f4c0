// A dynamic bounding volume hierarchy. A new leaf gets the sibling that adds the least surface area, found by branch
// and bound (Bittner, Hapala and Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies", 2013). Its
// ancestors are then refitted and rotated (Kensler, "Tree Rotations for Improving Bounding Volume Hierarchies", 2008).
// Rotations also keep the heights of siblings within TREE_SLACK, which bounds the stack of a traversal.
#include "runtime/box_tree.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(TreeNode) == 64, "nodes are aligned to their size");

// Among heaps of overlapping boxes, the search for the best sibling could visit them all.
enum {
    SEARCH_BUDGET = 256
};

static TreeBounds joined(const TreeBounds *a, const TreeBounds *b) {
    TreeBounds both;
    for (int axis = 0; axis < 3; axis++) {
        both.low[axis] = a->low[axis] < b->low[axis] ? a->low[axis] : b->low[axis];
        both.high[axis] = a->high[axis] > b->high[axis] ? a->high[axis] : b->high[axis];
    }
    return both;
}

static double joined_area(const TreeBounds *a, const TreeBounds *b) {
    const TreeBounds both = joined(a, b);
    return kiln_rt_bounds_area(&both);
}

static int32_t height_above(int32_t a, int32_t b) {
    return (a > b ? a : b) + 1;
}

static void refit(TreeNode *nodes, uint32_t at) {
    const TreeNode *a = &nodes[nodes[at].children[0]];
    const TreeNode *b = &nodes[nodes[at].children[1]];
    nodes[at].bounds = joined(&a->bounds, &b->bounds);
    nodes[at].height = height_above(a->height, b->height);
}

static void replace_child(BoxTree *tree, uint32_t parent, uint32_t old, uint32_t child) {
    tree->nodes[child].parent = parent;
    if (parent == TREE_NONE) {
        tree->root = child;
    } else {
        uint32_t *children = tree->nodes[parent].children;
        children[children[1] == old] = child;
    }
}

typedef struct Rotation {
    uint32_t a, b;
    double growth;
} Rotation;

// Whether the node may have children of these heights. Its own stays within one of what it was before the change below
// it, so that one rotation can always balance its parent too.
static bool may_hold(const TreeNode *node, int32_t a, int32_t b) {
    return abs(a - b) <= TREE_SLACK && abs(height_above(a, b) - node->height) <= 1;
}

static bool may_pair(const TreeNode *a, const TreeNode *b) {
    return abs(a->height - b->height) <= TREE_SLACK;
}

static void try_child_with_grandchild(const TreeNode *nodes, const TreeNode *node, int side, Rotation *best) {
    const TreeNode *child = &nodes[node->children[side]];
    const TreeNode *sibling = &nodes[node->children[!side]];
    for (int i = 0; i < 2 && sibling->height; i++) {
        const TreeNode *staying = &nodes[sibling->children[!i]];
        const double growth = joined_area(&child->bounds, &staying->bounds) - kiln_rt_bounds_area(&sibling->bounds);
        if (growth < best->growth && may_pair(child, staying) &&
            may_hold(node, height_above(child->height, staying->height), nodes[sibling->children[i]].height)) {
            *best = (Rotation){node->children[side], sibling->children[i], growth};
        }
    }
}

static void try_two_grandchildren(const TreeNode *nodes, const TreeNode *node, Rotation *best) {
    const TreeNode *left = &nodes[node->children[0]];
    const TreeNode *right = &nodes[node->children[1]];
    for (int i = 0; i < 2 && left->height && right->height; i++) {
        const TreeNode *a = &nodes[left->children[1]];
        const TreeNode *b = &nodes[right->children[i]];
        const TreeNode *c = &nodes[left->children[0]];
        const TreeNode *d = &nodes[right->children[!i]];
        const double growth = (joined_area(&a->bounds, &b->bounds) + joined_area(&c->bounds, &d->bounds)) -
                              (kiln_rt_bounds_area(&left->bounds) + kiln_rt_bounds_area(&right->bounds));
        if (growth < best->growth && may_pair(a, b) && may_pair(c, d) &&
            may_hold(node, height_above(a->height, b->height), height_above(c->height, d->height))) {
            *best = (Rotation){left->children[0], right->children[i], growth};
        }
    }
}

// Exchanges two of the node's children and grandchildren, if that saves area or restores balance.
static void rotate(BoxTree *tree, uint32_t at) {
    TreeNode *nodes = tree->nodes;
    const TreeNode *node = &nodes[at];
    const bool balanced = may_pair(&nodes[node->children[0]], &nodes[node->children[1]]);
    Rotation best = {TREE_NONE, TREE_NONE, balanced ? 0 : INFINITY};
    try_child_with_grandchild(nodes, node, 0, &best);
    try_child_with_grandchild(nodes, node, 1, &best);
    try_two_grandchildren(nodes, node, &best);
    if (best.a != TREE_NONE) {
        const uint32_t above_a = nodes[best.a].parent;
        const uint32_t above_b = nodes[best.b].parent;
        replace_child(tree, above_a, best.a, best.b);
        replace_child(tree, above_b, best.b, best.a);
        refit(nodes, above_b);
        refit(nodes, above_a);
    }
}

static void refit_upwards(BoxTree *tree, uint32_t from) {
    for (uint32_t at = from; at != TREE_NONE; at = tree->nodes[at].parent) {
        rotate(tree, at);
        refit(tree->nodes, at);
    }
    assert(tree->nodes[tree->root].height < TREE_MAX_HEIGHT);
}

typedef struct Candidate {
    uint32_t node;
    double cost;   // the area that the tree gains with this node as the sibling
    double growth; // of that, what this node and its ancestors gain
} Candidate;

static Candidate candidate(const BoxTree *tree, uint32_t node, const TreeBounds *bounds, double inherited) {
    const TreeBounds *own = &tree->nodes[node].bounds;
    const double area = joined_area(own, bounds);
    return (Candidate){node, inherited + area, inherited + (area - kiln_rt_bounds_area(own))};
}

// Branch and bound, among the nodes that are low enough to stand beside a leaf.
static uint32_t find_sibling(const BoxTree *tree, const TreeBounds *bounds) {
    const double area = kiln_rt_bounds_area(bounds);
    Candidate stack[TREE_MAX_HEIGHT + 1];
    Candidate best = {tree->root, INFINITY, 0};
    size_t depth = 0;
    stack[depth++] = candidate(tree, tree->root, bounds, 0);
    for (int visits = 0; depth && visits < SEARCH_BUDGET; visits++) {
        const Candidate next = stack[--depth];
        const TreeNode *node = &tree->nodes[next.node];
        if (node->height <= TREE_SLACK && next.cost < best.cost) {
            best = next;
        }
        if (node->height && next.growth + area < best.cost) {
            const Candidate a = candidate(tree, node->children[0], bounds, next.growth);
            const Candidate b = candidate(tree, node->children[1], bounds, next.growth);
            const bool a_first = a.growth != b.growth ? a.growth < b.growth : a.cost < b.cost;
            stack[depth++] = a_first ? b : a;
            stack[depth++] = a_first ? a : b;
        }
    }
    return best.node;
}

static uint32_t take_node(BoxTree *tree) {
    const uint32_t node = tree->spare;
    if (node == TREE_NONE) {
        assert(tree->used < tree->capacity);
        return (uint32_t)tree->used++;
    }
    tree->spare = tree->nodes[node].parent;
    return node;
}

static void release_node(BoxTree *tree, uint32_t node) {
    tree->nodes[node].parent = tree->spare;
    tree->spare = node;
}

bool kiln_rt_box_tree_reserve(BoxTree *tree, size_t leaves) {
    if (leaves <= tree->capacity / 2) {
        return true;
    }
    // Each node fills one cache line, and must not straddle two.
    const bool fits = leaves < TREE_NONE / 4 && leaves < SIZE_MAX / 4 / sizeof(TreeNode);
    TreeNode *nodes = fits ? aligned_alloc(sizeof *nodes, leaves * 4 * sizeof *nodes) : NULL;
    if (!nodes) {
        return false;
    }
    if (tree->used) {
        memcpy(nodes, tree->nodes, tree->used * sizeof *nodes);
    }
    free(tree->nodes);
    tree->nodes = nodes;
    tree->capacity = leaves * 4;
    return true;
}

uint32_t kiln_rt_box_tree_insert(BoxTree *tree, const TreeBounds *bounds, uint32_t item) {
    TreeNode *nodes = tree->nodes;
    const uint32_t leaf = take_node(tree);
    nodes[leaf] = (TreeNode){.bounds = *bounds, .parent = TREE_NONE, .children = {item, 0}};
    if (tree->root == TREE_NONE) {
        tree->root = leaf;
        return leaf;
    }
    const uint32_t sibling = find_sibling(tree, bounds);
    const uint32_t pair = take_node(tree);
    nodes[pair] = (TreeNode){.height = nodes[sibling].height, .children = {sibling, leaf}};
    replace_child(tree, nodes[sibling].parent, sibling, pair);
    nodes[sibling].parent = pair;
    nodes[leaf].parent = pair;
    refit_upwards(tree, pair);
    return leaf;
}

void kiln_rt_box_tree_remove(BoxTree *tree, uint32_t leaf) {
    assert(leaf < tree->used && tree->nodes[leaf].height == 0);
    const uint32_t pair = tree->nodes[leaf].parent;
    release_node(tree, leaf);
    if (pair == TREE_NONE) {
        tree->root = TREE_NONE;
        return;
    }
    const TreeNode old = tree->nodes[pair];
    replace_child(tree, old.parent, pair, old.children[old.children[0] == leaf]);
    release_node(tree, pair);
    refit_upwards(tree, old.parent);
}
