// Finds the boxes that meet a box, among many that can be taken away one by one.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

// A complete binary tree: node 1 is the root, and the children of n are 2n and 2n + 1.
typedef struct PartTree {
    Box *nodes;
    uint32_t *items; // of each leaf
    uint32_t first_leaf;
} PartTree;

typedef struct BoxSearch {
    const PartTree *tree;
    Box box;
    uint32_t node; // the last one found; 0 at the start
} BoxSearch;

// Empty boxes are never found. Check the arena before use.
PartTree kiln_box_tree_create(const Box *boxes, uint32_t count, Arena *arena);
// The next item whose box meets the search's, or KILN_NONE, which ends the search.
uint32_t kiln_box_tree_next(BoxSearch *search);
// Takes away the item that a search has just found. The search can go on.
void kiln_box_tree_remove(PartTree *tree, const BoxSearch *search);
