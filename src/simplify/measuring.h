// What measuring at rest and in the other shapes have in common.
#pragma once

#include "simplify/distance.h"
#include "simplify/measure.h"

// The greatest error is looked for where an estimate, and then a sample, is above these fractions of that found so far.
#define ESTIMATE_FRACTION 0.5F
#define SAMPLE_FRACTION 0.65F
// The original's points are gauged by themselves, and its edges seldom pass much further out.
#define ORIGINAL_EDGE_FRACTION 0.9F

// A side's points and triangles are gauged against the other side.
typedef enum Side {
    SIDE_ORIGINAL,
    SIDE_RESULT,
    SIDE_COUNT,
} Side;

typedef struct Measuring {
    const CollapseMesh *mesh;
    const Tree *trees[SIDE_COUNT]; // at rest
    float limit;
    float greatest;       // before the jobs at hand
    Measurement *results; // for each job; each `error` is a greatest distance, without the tolerance
    Measurement total;
} Measuring;

// Each job starts from the same known error, so the total does not depend on which ends first.
void kiln_measuring_run(Measuring *measuring, size_t count, PoolJob *job, void *context);
// Gauges a triangle, given its corners in the shape at hand, and records any fault.
void kiln_measuring_gauge(const Measuring *measuring, Side side, uint32_t triangle, const Float4 corners[3],
                          Gauge *gauge, Measurement *result);
void kiln_measure_shapes(Measuring *measuring);

// An inner edge is left to one of its two triangles.
static inline bool is_edge_sampled(const CollapseMesh *mesh, uint32_t from, uint32_t to) {
    return from < to || (mesh->points[from].is_on_border && mesh->points[to].is_on_border);
}
