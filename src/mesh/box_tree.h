// A bounding volume hierarchy over boxes, for finding those that overlap.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

typedef struct BoxNode {
    Box box;
    uint32_t item;   // of a leaf; KILN_NONE otherwise
    uint32_t second; // the second child; the first follows its parent
} BoxNode;

typedef struct BoxTree {
    const BoxNode *nodes; // the root comes first; NULL in an empty tree
} BoxTree;

// Check the arena before use.
BoxTree kiln_box_tree_build(const Box *boxes, uint32_t count, Arena *arena);

// Returns whether to go on.
typedef bool BoxPairVisitor(void *context, uint32_t item, uint32_t other_item);

// Visits the pairs of boxes that come within `margin` of each other once `other` is transformed into the space of
// `tree`. Returns false if the visitor has stopped it.
bool kiln_box_trees_overlap(BoxTree tree, BoxTree other, const Matrix *transform, double margin, BoxPairVisitor *visit,
                            void *context);

// The box round a transformed box.
Box kiln_box_transform(const Box *box, const Matrix *transform);
