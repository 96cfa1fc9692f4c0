// How far an error in a node's motion can carry, in any pose that the clips reach, and how chains share a tolerance.
#pragma once

#include "bake/clips/curves.h"

// Lists "by slot" are indexed by kiln_curve_slot.
typedef struct MotionReach {
    // By slot: the metres that anything moves for each unit of kiln_key_distance.
    double *levers;
    // By node: the longest side, at rest, of all that hangs from the highest animated node above it.
    double *sizes;
    // By node: whether the file lacks the meshes that it moves. They may be as large as the whole figure, and have
    // another rest pose.
    bool *is_foreign;
} MotionReach;

// In metres: motion this small is the noise of an exporter's rounding, and need not be followed.
static inline double kiln_motion_noise(const MotionReach *reach, uint32_t node) {
    return KILN_MIN(reach->sizes[node] * 2e-5, 1e-4);
}

// Check the arena after each of these.
MotionReach kiln_reach_measure(const Document *document, const Curves *curves, Arena *arena);
// By slot: the fraction of a tolerance that each marked slot gets. Their sum along any chain, with any one node's morph
// weights, is at most 1.
double *kiln_divide_along_chains(const Hierarchy *hierarchy, const bool *is_marked, Arena *arena);
// The largest sum of the curves' errors along a chain, even if each comes from another clip.
double kiln_error_bound(const Curves *curves, Arena *arena);
