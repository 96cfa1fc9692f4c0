// Tree-structured vector quantisation. Each split is across the principal axis, as in Orchard and Bouman, "Color
// Quantization of Images" (1991), and is then refined by two-means.
#include "ktx2/etc1s/cluster.h"
#include "base/float4.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    MAX_PROBES = 192, // points that a split's direction is judged by
    WORTH_A_THREAD = 2048,
    IS_LEAF = 1 << 30,
};

typedef struct Vector {
    Float4 quads[CLUSTER_MAX_DIMENSIONS / 4];
} Vector;

// Numbered by the first leaf of its upper side.
typedef struct ClusterSplit {
    Vector axis;
    float threshold;
    uint32_t sides[2];
} ClusterSplit;

typedef struct Moments {
    double weight;
    double squares;
    double sums[CLUSTER_MAX_DIMENSIONS];
} Moments;

typedef struct Branch {
    const struct Building *building;
    uint32_t first;
    uint32_t count;
    uint32_t first_leaf;
    uint32_t leaf_count;
    bool is_in_group;
    Moments moments;
    uint32_t number; // the result: a split, or a leaf with IS_LEAF
} Branch;

typedef struct Building {
    Pool *pool;
    ClusterPoints points;
    uint32_t group_size;
    Clusters *clusters;
} Building;

#define INLINE static inline __attribute__((always_inline))

INLINE float dot(const Float4 *a, const Float4 *b, size_t quads) {
    Float4 sum = a[0] * b[0];
    for (size_t q = 1; q < quads; q++) {
        sum += a[q] * b[q];
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

INLINE Float4 *point_at(const Building *building, size_t index, size_t quads) {
    return (Float4 *)building->points.coordinates + index * quads;
}

INLINE void add_point(Moments *moments, const Float4 *point, double weight, size_t quads) {
    moments->weight += weight;
    for (size_t d = 0; d < quads * 4; d++) {
        moments->sums[d] += weight * point[d / 4][d % 4];
    }
    moments->squares += weight * dot(point, point, quads);
}

static double scatter(const Moments *moments) {
    double explained = 0;
    for (size_t d = 0; d < CLUSTER_MAX_DIMENSIONS; d++) {
        explained += moments->sums[d] * moments->sums[d];
    }
    return moments->weight > 0 ? KILN_MAX(moments->squares - explained / moments->weight, 0) : 0;
}

static Vector mean_of(const Moments *moments) {
    Vector mean = {0};
    for (size_t d = 0; moments->weight > 0 && d < CLUSTER_MAX_DIMENSIONS; d++) {
        mean.quads[d / 4][d % 4] = (float)(moments->sums[d] / moments->weight);
    }
    return mean;
}

// From the mean to the point that is furthest from it; zero if all are equal.
INLINE Vector furthest_offset(const Branch *branch, const Vector *mean, size_t step, size_t quads) {
    Vector furthest = {0};
    float most = 1e-4F;
    for (size_t i = branch->first; i < (size_t)branch->first + branch->count; i += step) {
        Vector offset = {0};
        for (size_t q = 0; q < quads; q++) {
            offset.quads[q] = point_at(branch->building, i, quads)[q] - mean->quads[q];
        }
        const float length = dot(offset.quads, offset.quads, quads);
        furthest = length > most ? offset : furthest;
        most = KILN_MAX(length, most);
    }
    return furthest;
}

// Two rounds of the power method, then two of two-means.
INLINE ClusterSplit find_split(const Branch *branch, size_t quads) {
    const Vector mean = mean_of(&branch->moments);
    size_t step = branch->count / MAX_PROBES + 1;
    ClusterSplit split = {.axis = furthest_offset(branch, &mean, step, quads)};
    if (dot(split.axis.quads, split.axis.quads, quads) == 0) {
        split.axis = furthest_offset(branch, &mean, step = 1, quads);
    }
    split.threshold = dot(split.axis.quads, mean.quads, quads);
    for (int round = 0; round < 4; round++) {
        Vector sums[2] = {0};
        float weights[2] = {0};
        for (size_t i = branch->first; i < (size_t)branch->first + branch->count; i += step) {
            const Float4 *point = point_at(branch->building, i, quads);
            const float along = dot(point, split.axis.quads, quads) - split.threshold;
            const float weight = branch->building->points.weights[i] * (round < 2 ? fabsf(along) : 1);
            weights[along > 0] += weight;
            for (size_t q = 0; q < quads; q++) {
                sums[along > 0].quads[q] += (point[q] - mean.quads[q]) * weight;
            }
        }
        if (!(weights[0] > 0 && weights[1] > 0)) {
            break;
        }
        Vector middle = mean;
        for (size_t q = 0; q < quads; q++) {
            const Float4 low = sums[0].quads[q] / (round < 2 ? weights[0] + weights[1] : weights[0]);
            const Float4 high = sums[1].quads[q] / (round < 2 ? weights[0] + weights[1] : weights[1]);
            split.axis.quads[q] = high - low;
            middle.quads[q] += round < 2 ? (Float4){0} : (low + high) * 0.5F;
        }
        split.threshold = dot(split.axis.quads, middle.quads, quads);
    }
    return split;
}

INLINE void swap_points(const Building *building, size_t a, size_t b, size_t quads) {
    const float weight = building->points.weights[a];
    const uint32_t label = building->points.labels[a];
    building->points.weights[a] = building->points.weights[b];
    building->points.labels[a] = building->points.labels[b];
    building->points.weights[b] = weight;
    building->points.labels[b] = label;
    for (size_t q = 0; q < quads; q++) {
        const Float4 part = point_at(building, a, quads)[q];
        point_at(building, a, quads)[q] = point_at(building, b, quads)[q];
        point_at(building, b, quads)[q] = part;
    }
}

INLINE ClusterSplit divide(const Branch *branch, Branch sides[2], size_t quads) {
    const Building *building = branch->building;
    ClusterSplit split = find_split(branch, quads);
    // Every split points the same way, as far as it can, so that the last leaf of one side lies near the first of the
    // other.
    const float sign = split.axis.quads[0][0] < 0 ? -1 : 1;
    split.threshold *= sign;
    for (size_t q = 0; q < quads; q++) {
        split.axis.quads[q] *= sign;
    }
    size_t lower_end = branch->first;
    for (size_t i = branch->first; i < (size_t)branch->first + branch->count; i++) {
        const bool is_upper = dot(point_at(building, i, quads), split.axis.quads, quads) > split.threshold;
        add_point(&sides[is_upper].moments, point_at(building, i, quads), building->points.weights[i], quads);
        swap_points(building, i, is_upper ? i : lower_end, quads);
        lower_end += !is_upper;
    }
    sides[0].count = (uint32_t)lower_end - branch->first;
    sides[1].first = (uint32_t)lower_end;
    sides[1].count = branch->count - sides[0].count;
    return split;
}

// The side that is more scattered gets more leaves, within limits that bound the depth.
static uint32_t divide_leaves(const Branch *branch, const Branch sides[2]) {
    double needs[2];
    for (size_t side = 0; side < 2; side++) {
        const double amount = scatter(&sides[side].moments) + 1e-9;
        needs[side] = sqrt(amount * sqrt(amount));
    }
    const uint32_t least = branch->leaf_count / 32 + 1;
    const uint32_t wanted = (uint32_t)(branch->leaf_count * needs[0] / (needs[0] + needs[1]) + 0.5);
    return KILN_MIN(KILN_MAX(wanted, least), branch->leaf_count - least);
}

static void grow(void *branches, size_t index) {
    Branch *branch = (Branch *)branches + index;
    const Building *building = branch->building;
    ClusterLeaf *leaf = &building->clusters->leaves[branch->first_leaf];
    const bool is_in_group = branch->leaf_count <= building->group_size;
    leaf->starts_group |= is_in_group && !branch->is_in_group;
    Branch sides[2] = {{building, branch->first, .is_in_group = is_in_group}, {building, .is_in_group = is_in_group}};
    ClusterSplit split = {0};
    if (branch->leaf_count > 1 && branch->count > 1) {
        split = building->points.dimensions == 4 ? divide(branch, sides, 1) : divide(branch, sides, 4);
    }
    if (sides[0].count == 0 || sides[1].count == 0) {
        const Vector mean = mean_of(&branch->moments);
        *leaf = (ClusterLeaf){branch->first, branch->count, .starts_group = leaf->starts_group || !is_in_group};
        memcpy(leaf->centre, &mean, sizeof leaf->centre);
        branch->number = branch->first_leaf | IS_LEAF;
        return;
    }
    sides[0].first_leaf = branch->first_leaf;
    sides[0].leaf_count = divide_leaves(branch, sides);
    sides[1].first_leaf = branch->number = branch->first_leaf + sides[0].leaf_count;
    sides[1].leaf_count = branch->leaf_count - sides[0].leaf_count;
    assert(sides[0].leaf_count > 0 && sides[0].leaf_count < branch->leaf_count);
    kiln_pool_for(branch->count >= WORTH_A_THREAD ? building->pool : NULL, 2, grow, sides);
    split.sides[0] = sides[0].number;
    split.sides[1] = sides[1].number;
    building->clusters->splits[branch->number] = split;
}

Clusters kiln_cluster(Pool *pool, ClusterPoints points, uint32_t leaf_count, uint32_t group_size, Arena *arena) {
    assert(points.dimensions == 4 || points.dimensions == CLUSTER_MAX_DIMENSIONS);
    assert(leaf_count > 0);
    Clusters clusters = {points.dimensions, leaf_count, KILN_ZEROED(arena, ClusterLeaf, leaf_count),
                         .splits = KILN_ALLOC(arena, ClusterSplit, leaf_count)};
    const Building building = {pool, points, group_size, &clusters};
    Branch root = {&building, 0, points.count, 0, .leaf_count = leaf_count};
    if (clusters.leaves && clusters.splits) {
        for (size_t i = 0; i < points.count; i++) {
            add_point(&root.moments, point_at(&building, i, points.dimensions / 4), points.weights[i],
                      points.dimensions / 4);
        }
        grow(&root, 0);
        clusters.root = root.number;
    }
    return clusters;
}

uint32_t kiln_cluster_find(const Clusters *clusters, const float *point) {
    Vector vector;
    memcpy(&vector, point, clusters->dimensions * sizeof(float));
    uint32_t number = clusters->root;
    while (!(number & IS_LEAF)) {
        const ClusterSplit *split = &clusters->splits[number];
        number = split->sides[dot(vector.quads, split->axis.quads, clusters->dimensions / 4) > split->threshold];
    }
    return number & ~(uint32_t)IS_LEAF;
}
