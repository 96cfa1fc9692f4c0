#include "runtime/box_tree.h"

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

// Exchanges a child with a child of its sibling, if that saves area or restores balance. The node's height stays within
// one of what it was before the change below it, so that one exchange can always balance its parent too.
static void rotate(BoxTree *tree, uint32_t at) {
    TreeNode *nodes = tree->nodes;
    const uint32_t *children = nodes[at].children;
    double least = abs(nodes[children[0]].height - nodes[children[1]].height) > TREE_SLACK ? INFINITY : 0;
    uint32_t sinking = TREE_NONE;
    uint32_t rising = TREE_NONE;
    for (int side = 0; side < 2; side++) {
        const TreeNode *child = &nodes[children[side]];
        const TreeNode *sibling = &nodes[children[!side]];
        for (int i = 0; i < 2 && sibling->height; i++) {
            const TreeNode *staying = &nodes[sibling->children[!i]];
            const int32_t risen = nodes[sibling->children[i]].height;
            const int32_t paired = height_above(child->height, staying->height);
            const double growth = joined_area(&child->bounds, &staying->bounds) - kiln_rt_bounds_area(&sibling->bounds);
            if (growth < least && abs(child->height - staying->height) <= TREE_SLACK &&
                abs(paired - risen) <= TREE_SLACK && abs(height_above(paired, risen) - nodes[at].height) <= 1) {
                least = growth;
                sinking = children[side];
                rising = sibling->children[i];
            }
        }
    }
    if (rising != TREE_NONE) {
        const uint32_t sibling = nodes[rising].parent;
        replace_child(tree, at, sinking, rising);
        replace_child(tree, sibling, rising, sinking);
        refit(nodes, sibling);
    }
}

static void repair_upwards(BoxTree *tree, uint32_t from) {
    for (uint32_t at = from; at != TREE_NONE; at = tree->nodes[at].parent) {
        rotate(tree, at);
        refit(tree->nodes, at);
    }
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
        return (uint32_t)tree->used++;
    }
    tree->spare = tree->nodes[node].parent;
    return node;
}

static void release_node(BoxTree *tree, uint32_t node) {
    tree->nodes[node].parent = tree->spare;
    tree->spare = node;
}

bool kiln_rt_tree_reserve(BoxTree *tree, size_t leaves) {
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

uint32_t kiln_rt_tree_insert(BoxTree *tree, const TreeBounds *bounds, uint32_t item) {
    TreeNode *nodes = tree->nodes;
    const uint32_t leaf = take_node(tree);
    nodes[leaf] = (TreeNode){.bounds = *bounds, .parent = TREE_NONE, .item = item};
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
    repair_upwards(tree, pair);
    return leaf;
}

void kiln_rt_tree_remove(BoxTree *tree, uint32_t leaf) {
    const uint32_t pair = tree->nodes[leaf].parent;
    release_node(tree, leaf);
    if (pair == TREE_NONE) {
        tree->root = TREE_NONE;
        return;
    }
    const TreeNode old = tree->nodes[pair];
    replace_child(tree, old.parent, pair, old.children[old.children[0] == leaf]);
    release_node(tree, pair);
    repair_upwards(tree, old.parent);
}
