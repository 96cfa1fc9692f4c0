// A bounding volume hierarchy of four branches, searched nearest box first.
#include "simplify/tree.h"

#include <assert.h>

static void set_lane(TreeNode *node, size_t lane, Float4 low, Float4 high) {
    node->low.x[lane] = low[0];
    node->low.y[lane] = low[1];
    node->low.z[lane] = low[2];
    node->high.x[lane] = high[0];
    node->high.y[lane] = high[1];
    node->high.z[lane] = high[2];
}

enum {
    JOB_NODES = 1024
};

typedef struct Bounding {
    const Tree *tree;
    TreeNode *nodes;
    size_t count;
} Bounding;

static void bound_triangles(void *context, size_t job) {
    const Bounding *bounding = context;
    const Tree *tree = bounding->tree;
    TreeNode *nodes = bounding->nodes;
    for (size_t leaf = job * JOB_NODES * 4; leaf < KILN_MIN((job + 1) * JOB_NODES, bounding->count) * 4; leaf++) {
        Float4 low = float4_splat(INFINITY);
        Float4 high = -low;
        for (size_t i = leaf * 12; i < KILN_MIN(leaf * 12 + 12, (size_t)tree->triangles.count * 3); i++) {
            low = kiln_float4_min(low, tree->positions[tree->triangles.indices[i]]);
            high = kiln_float4_max(high, tree->positions[tree->triangles.indices[i]]);
        }
        set_lane(&nodes[leaf / 4], leaf % 4, low, high);
    }
}

static void bound_nodes(const TreeNode *below, size_t below_count, TreeNode *nodes, size_t count) {
    for (size_t i = 0; i < count * 4; i++) {
        Float4 low = float4_splat(INFINITY);
        Float4 high = -low;
        if (i < below_count) {
            const TreeNode *node = &below[i];
            low = (Float4){float4_lowest(node->low.x), float4_lowest(node->low.y), float4_lowest(node->low.z)};
            high = (Float4){float4_highest(node->high.x), float4_highest(node->high.y), float4_highest(node->high.z)};
        }
        set_lane(&nodes[i / 4], i % 4, low, high);
    }
}

Tree kiln_tree_build(Pool *pool, const Float4 *positions, Triangles triangles, Arena *arena) {
    assert(triangles.count > 0);
    Tree tree = {positions, .triangles = triangles};
    for (size_t below = ((size_t)triangles.count + 3) / 4; tree.depth == 0 || below > 1; tree.depth++) {
        const size_t count = (below + 3) / 4;
        TreeNode *nodes = KILN_ALLOC(arena, TreeNode, count);
        if (!nodes) {
            break;
        }
        if (tree.depth) {
            bound_nodes(tree.layers[tree.depth - 1], below, nodes, count);
        } else {
            kiln_pool_for(pool, (count + JOB_NODES - 1) / JOB_NODES, bound_triangles, &(Bounding){&tree, nodes, count});
        }
        tree.layers[tree.depth] = nodes;
        below = count;
    }
    return tree;
}

static inline Float4 squared_box_distances(const TreeNode *node, Lanes point) {
    const Lanes gap = lanes_max(lanes_max(lanes_sub(node->low, point), lanes_sub(point, node->high)), (Lanes){0});
    return lanes_dot(gap, gap);
}

// `nearest` holds a squared distance.
static inline void search_leaf(const Tree *tree, uint32_t leaf, Lanes point, Nearest *nearest) {
    const uint32_t last = tree->triangles.count - 1;
    const uint32_t triangles[] = {leaf * 4, KILN_MIN(leaf * 4 + 1, last), KILN_MIN(leaf * 4 + 2, last),
                                  KILN_MIN(leaf * 4 + 3, last)};
    Lanes corners[3];
    for (size_t c = 0; c < 3; c++) {
        corners[c] = lanes_sub(lanes_of(tree_corner(tree, triangles[0], c), tree_corner(tree, triangles[1], c),
                                        tree_corner(tree, triangles[2], c), tree_corner(tree, triangles[3], c)),
                               point);
    }
    const Lanes low = lanes_min(corners[0], lanes_min(corners[1], corners[2]));
    const Lanes high = lanes_max(corners[0], lanes_max(corners[1], corners[2]));
    if (!kiln_any_lane(squared_box_distances(&(TreeNode){low, high}, (Lanes){0}) < nearest->distance)) {
        return;
    }
    const Float4 distances = lanes_squared_triangle_distance(corners[0], corners[1], corners[2]);
    const float least = float4_lowest(distances);
    if (least < nearest->distance) {
        *nearest = (Nearest){triangles[float4_find(distances, least)], least};
    }
}

typedef struct Branch {
    uint32_t height; // 0 for a leaf
    uint32_t index;
    float distance;
} Branch;

Nearest kiln_tree_nearest(const Tree *tree, Float4 position, uint32_t guess, float enough) {
    assert(guess < tree->triangles.count);
    const Lanes point = lanes_splat(position);
    Nearest nearest = {guess, INFINITY};
    search_leaf(tree, guess / 4, point, &nearest);
    // The siblings of each of the guess's ancestors are searched in turn, from the leaves up.
    Branch stack[3 * MAX_TREE_DEPTH + 1];
    for (uint32_t height = 1; height <= tree->depth && nearest.distance > enough * enough; height++) {
        uint32_t searched = 1U << (guess >> 2 * height & 3);
        stack[0] = (Branch){height, (uint32_t)((uint64_t)guess >> (2 * height + 2)), 0};
        for (uint32_t count = 1; count && nearest.distance > enough * enough;) {
            const Branch branch = stack[--count];
            if (branch.distance >= nearest.distance) {
                continue;
            }
            if (branch.height == 0) {
                search_leaf(tree, branch.index, point, &nearest);
                continue;
            }
            const Float4 distances = squared_box_distances(&tree->layers[branch.height - 1][branch.index], point);
            const uint32_t first = count;
            for (uint32_t lanes = kiln_lane_bits(distances < nearest.distance) & ~searched; lanes; lanes &= lanes - 1) {
                const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
                uint32_t place = count++;
                for (; place > first && stack[place - 1].distance < distances[lane]; place--) {
                    stack[place] = stack[place - 1];
                }
                stack[place] = (Branch){branch.height - 1, branch.index * 4 + lane, distances[lane]};
            }
            searched = 0;
        }
    }
    nearest.distance = sqrtf(nearest.distance);
    return nearest;
}
