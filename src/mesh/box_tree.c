// Each node splits its boxes at the middle of their centres' longest axis. Two trees are descended together, the larger
// box first: Ericson, "Real-Time Collision Detection" (2005), chapter 6.
#include "mesh/box_tree.h"

#include <assert.h>

// Below this depth nodes are split in half by number, which bounds the recursion.
enum {
    MAX_SPATIAL_DEPTH = 40
};

typedef struct Entry {
    double centre[3];
    uint32_t item;
} Entry;

// Returns how many entries go to the first child.
static uint32_t split(Entry *entries, uint32_t count) {
    Box centres = KILN_EMPTY_BOX;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        kiln_box_include(&centres, (Vec3){entry->centre[0], entry->centre[1], entry->centre[2]});
    }
    const Vec3 size = kiln_box_size(&centres);
    const Vec3 middle = kiln_box_centre(&centres);
    const size_t axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const double limit = axis == 0 ? middle.x : axis == 1 ? middle.y : middle.z;
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i].centre[axis] < limit) {
            const Entry entry = entries[i];
            entries[i] = entries[below];
            entries[below++] = entry;
        }
    }
    return below > 0 && below < count ? below : count / 2;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_SPATIAL_DEPTH + 32 deep
static void build(const Box *boxes, Entry *entries, uint32_t count, uint32_t depth, BoxNode *nodes, uint32_t at) {
    assert(count > 0);
    if (count == 1) {
        nodes[at] = (BoxNode){boxes[entries->item], entries->item, KILN_NONE};
        return;
    }
    const uint32_t first_count = depth < MAX_SPATIAL_DEPTH && count > 2 ? split(entries, count) : count / 2;
    const uint32_t second = at + 2 * first_count;
    build(boxes, entries, first_count, depth + 1, nodes, at + 1);
    build(boxes, entries + first_count, count - first_count, depth + 1, nodes, second);
    nodes[at] = (BoxNode){nodes[at + 1].box, KILN_NONE, second};
    kiln_box_join(&nodes[at].box, &nodes[second].box);
}

BoxTree kiln_box_tree_build(const Box *boxes, uint32_t count, Arena *arena) {
    Arena scratch = {0};
    arena->failed |= count > KILN_NONE / 2;
    Entry *entries = KILN_ALLOC(&scratch, Entry, count);
    BoxNode *nodes = count && entries && !arena->failed ? KILN_ALLOC(arena, BoxNode, (size_t)count * 2 - 1) : NULL;
    if (nodes) {
        for (uint32_t i = 0; i < count; i++) {
            const Vec3 centre = kiln_box_centre(&boxes[i]);
            entries[i] = (Entry){{centre.x, centre.y, centre.z}, i};
        }
        build(boxes, entries, count, 0, nodes, 0);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return (BoxTree){nodes};
}

Box kiln_box_transform(const Box *box, const Matrix *transform) {
    const double *m = transform->m;
    const Vec3 centre = kiln_transform_point(transform, kiln_box_centre(box));
    const Vec3 half = kiln_scale(kiln_sub(box->high, box->low), 0.5);
    const Vec3 reach = {fabs(m[0]) * half.x + fabs(m[4]) * half.y + fabs(m[8]) * half.z,
                        fabs(m[1]) * half.x + fabs(m[5]) * half.y + fabs(m[9]) * half.z,
                        fabs(m[2]) * half.x + fabs(m[6]) * half.y + fabs(m[10]) * half.z};
    return (Box){kiln_sub(centre, reach), kiln_add(centre, reach)};
}

typedef struct Descent {
    const BoxNode *nodes;
    const BoxNode *other_nodes;
    const Matrix *transform;
    Vec3 margin;
    BoxPairVisitor *visit;
    void *context;
} Descent;

static Box other_box(const Descent *descent, uint32_t other_at) {
    const Box box = kiln_box_transform(&descent->other_nodes[other_at].box, descent->transform);
    return kiln_box_widened(box, descent->margin);
}

static double girth(const Box *box) {
    const Vec3 size = kiln_sub(box->high, box->low);
    return size.x + size.y + size.z;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the two trees together
static bool descend(const Descent *descent, uint32_t at, uint32_t other_at, const Box *box) {
    const BoxNode *node = &descent->nodes[at];
    const BoxNode *other = &descent->other_nodes[other_at];
    if (!kiln_boxes_meet(&node->box, box)) {
        return true;
    }
    if (node->item != KILN_NONE && other->item != KILN_NONE) {
        return descent->visit(descent->context, node->item, other->item);
    }
    if (other->item != KILN_NONE || (node->item == KILN_NONE && girth(&node->box) >= girth(box))) {
        return descend(descent, at + 1, other_at, box) && descend(descent, node->second, other_at, box);
    }
    const Box children[] = {other_box(descent, other_at + 1), other_box(descent, other->second)};
    return descend(descent, at, other_at + 1, &children[0]) && descend(descent, at, other->second, &children[1]);
}

bool kiln_box_trees_overlap(BoxTree tree, BoxTree other, const Matrix *transform, double margin, BoxPairVisitor *visit,
                            void *context) {
    if (!tree.nodes || !other.nodes) {
        return true;
    }
    const Descent descent = {tree.nodes, other.nodes, transform, {margin, margin, margin}, visit, context};
    const Box box = other_box(&descent, 0);
    return descend(&descent, 0, 0, &box);
}
