// Collapses points into their neighbours, cheapest first.
#pragma once

#include "simplify/mesh.h"

typedef struct CollapseGoal {
    size_t triangles;
    double min_area;
    float max_drift;
} CollapseGoal;

// One thread's share of a round. It changes only faces whose points all lie in its range.
typedef struct Span {
    uint32_t first, end;
    uint8_t width; // 0 for a chunk, then counting how often spans have been joined
    float max_drift;
    int64_t quota;    // the triangles that it may still remove,
    float spare_area; // and the area
    uint16_t max_key;
    bool lacked_area;
    bool met_limit;
    bool failed; // for want of memory
} Span;

enum {
    MAX_KEY_STEPS = 8
};

// Ascending limits on the cost.
typedef struct KeySteps {
    uint16_t keys[MAX_KEY_STEPS];
    uint32_t count;
} KeySteps;

void kiln_collapse_span(const CollapseMesh *mesh, Span *span, KeySteps steps);

// `curve` may be NULL. Sets `*stop`, and returns false when memory runs out.
bool kiln_collapse_to(CollapseMesh *mesh, CollapseGoal goal, CostCurve *curve, SimplifyStop *stop);
