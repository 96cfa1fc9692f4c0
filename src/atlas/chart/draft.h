// Charts in the making: patches that project well onto a plane, glued into clusters.
#pragma once

#include "atlas/chart/surface.h"
#include "atlas/plane.h"
#include "base/array.h"

// The most triangles that are flattened by solving equations; beyond it the solver's fill-in costs too much.
#define KILN_MAX_RELAXED_TRIANGLES 6000
// The most in any chart, which bounds the memory of cutting it again and again.
#define KILN_MAX_CHART_TRIANGLES 131072
// The fraction of a chart's hollows that other charts are not expected to fill.
#define KILN_HOLLOW_COST 0.5

typedef struct Cluster {
    Hull hull;
    double area;
    double perimeter;
    double distortion; // the atlas area that stretch is expected to waste
    uint32_t triangle_count;
} Cluster;

static inline double kiln_cluster_thickness(const Cluster *cluster) {
    return 2 * cluster->area / cluster->perimeter;
}

typedef struct Draft {
    const ChartSurface *surface;
    double gap; // the width of atlas that a seam uses up
    double texel;
    double longest_side;
    // For each corner. Patches are placed rigidly, so the two sides of a glued edge agree only roughly.
    Vec2 *places;
    uint32_t *corner_sets; // corners that will be one point
    bool *glued;           // for each edge
    uint32_t *patch_of;    // for each triangle; KILN_NONE if it is left out
    uint32_t *cluster_of;
    KILN_ARRAY(Cluster) clusters;
} Draft;

// Fills the draft's arrays, with a cluster for each patch. Both return false when memory runs out.
bool kiln_draft_grow_patches(Draft *draft);
bool kiln_draft_merge_clusters(Draft *draft);

// Closes a cluster's narrow slits, whose sides would otherwise cross or share texels. Touches no other cluster.
void kiln_draft_zip_slits(const Draft *draft, const uint32_t *triangles, uint32_t count);
