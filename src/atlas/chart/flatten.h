// Turns clusters into charts that keep the guarantees, cutting them further where they must be.
#pragma once

#include "atlas/chart/draft.h"

typedef struct ChartSize {
    uint32_t triangle_count, point_count;
} ChartSize;

// One job's charts, in order.
typedef struct ChartList {
    KILN_ARRAY(ChartSize) sizes;
    KILN_ARRAY(uint32_t) triangles;
    KILN_ARRAY(float) points;
} ChartList;

// `corner_points` starts as KILN_NONE, and the cluster's corners get their points' numbers in the list. Clusters share
// nothing, so they may be flattened at the same time. False when memory runs out.
bool kiln_cluster_flatten(const Draft *draft, const uint32_t *triangles, uint32_t count, uint32_t *corner_points,
                          ChartList *list);
