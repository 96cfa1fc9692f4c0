// A bounding volume hierarchy whose leaves are in Morton order, and which is searched without a stack.
#include "author/parts/box_tree.h"

#include <assert.h>
#include <stdlib.h>

enum {
    BITS = 20 // of each coordinate in a key
};

typedef struct Keyed {
    uint64_t key;
    uint32_t item;
} Keyed;

static int compare_keys(const void *a, const void *b) {
    const Keyed *first = a;
    const Keyed *second = b;
    return first->key != second->key ? (first->key > second->key) - (first->key < second->key)
                                     : (first->item > second->item) - (first->item < second->item);
}

// The place along a Morton curve, which keeps neighbours together.
static uint64_t key_of(const Box *box, const Box *whole) {
    const double side = fmax(kiln_box_longest_side(whole), 1e-9);
    const Vec3 at = kiln_scale(kiln_sub(kiln_box_centre(box), whole->low), ((1 << BITS) - 1) / side);
    const uint64_t cell[] = {(uint64_t)at.x, (uint64_t)at.y, (uint64_t)at.z};
    uint64_t key = 0;
    for (int bit = BITS - 1; bit >= 0; bit--) {
        key = key << 3 | (cell[0] >> bit & 1) << 2 | (cell[1] >> bit & 1) << 1 | (cell[2] >> bit & 1);
    }
    return key;
}

static void refit(const PartTree *tree, size_t node) {
    tree->nodes[node] = tree->nodes[node * 2];
    kiln_box_join(&tree->nodes[node], &tree->nodes[node * 2 + 1]);
}

PartTree kiln_box_tree_create(const Box *boxes, uint32_t count, Arena *arena) {
    uint32_t leaves = 1;
    while (leaves < count) {
        leaves *= 2;
    }
    const PartTree tree = {KILN_ALLOC(arena, Box, (size_t)leaves * 2), KILN_ALLOC(arena, uint32_t, count), leaves};
    Keyed *sorted = KILN_ALLOC(arena, Keyed, count);
    if (arena->failed) {
        return tree;
    }
    Box whole = KILN_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        kiln_box_join(&whole, &boxes[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = (Keyed){boxes[i].low.x <= boxes[i].high.x ? key_of(&boxes[i], &whole) : UINT64_MAX, i};
    }
    qsort(sorted, count, sizeof *sorted, compare_keys);
    for (uint32_t i = 0; i < leaves; i++) {
        tree.nodes[leaves + i] = i < count ? boxes[tree.items[i] = sorted[i].item] : KILN_EMPTY_BOX;
    }
    for (size_t node = leaves - 1; node > 0; node--) {
        refit(&tree, node);
    }
    return tree;
}

// The node that follows a subtree, or 0 after the last.
static uint32_t skip(uint32_t node) {
    while (node & 1) {
        node /= 2;
    }
    return node ? node + 1 : 0;
}

uint32_t kiln_box_tree_next(BoxSearch *search) {
    const PartTree *tree = search->tree;
    for (uint32_t node = search->node ? skip(search->node) : 1; node;) {
        if (!kiln_boxes_meet(&tree->nodes[node], &search->box)) {
            node = skip(node);
        } else if (node < tree->first_leaf) {
            node *= 2;
        } else {
            search->node = node;
            return tree->items[node - tree->first_leaf];
        }
    }
    return KILN_NONE;
}

void kiln_box_tree_remove(PartTree *tree, const BoxSearch *search) {
    assert(search->node >= tree->first_leaf);
    tree->nodes[search->node] = KILN_EMPTY_BOX;
    for (size_t node = search->node / 2; node > 0; node /= 2) {
        refit(tree, node);
    }
}
