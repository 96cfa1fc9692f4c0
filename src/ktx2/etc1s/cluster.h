// Splits weighted points again and again across their widest direction. Leaves that are near in number are near in
// space, which keeps the differences between codebook entries small.
#pragma once

#include "base/arena.h"
#include "base/pool.h"

enum {
    CLUSTER_MAX_DIMENSIONS = 16
};

typedef struct ClusterLeaf {
    uint32_t first; // in the points, as they are left
    uint32_t count; // may be 0
    bool starts_group;
    float centre[CLUSTER_MAX_DIMENSIONS];
} ClusterLeaf;

typedef struct Clusters {
    uint32_t dimensions;
    uint32_t leaf_count;
    ClusterLeaf *leaves;
    struct ClusterSplit *splits;
    uint32_t root;
} Clusters;

// All three are reordered, so that each leaf's are consecutive.
typedef struct ClusterPoints {
    float *coordinates;
    float *weights;
    uint32_t *labels;
    uint32_t count;
    uint32_t dimensions; // 4 or 16
} ClusterPoints;

// A group is the largest subtree with at most `group_size` leaves. Check the arena before use.
Clusters kiln_cluster(Pool *pool, ClusterPoints points, uint32_t leaf_count, uint32_t group_size, Arena *arena);
// A leaf that has points.
uint32_t kiln_cluster_find(const Clusters *clusters, const float *point);
