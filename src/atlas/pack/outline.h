// What packing needs to know of a chart: its border, turned to fit the smallest box.
#pragma once

#include "atlas/charts.h"

typedef struct Segment {
    double from[2];
    double to[2];
} Segment;

// Lengths are in the units of the chart. The box starts at the origin, with its longer side along x.
typedef struct ChartOutline {
    const Segment *segments; // closed loops, in any order
    uint32_t segment_count;
    uint32_t largest_triangle; // of the source
    double axis[2];            // the box's x, among the chart's points
    double low[2];
    double extent[2];
    double area;
    double perimeter;
    double middle[2]; // the centroid of the largest triangle
    double core[2];   // a disc within the chart
    double core_radius;
} ChartOutline;

// False when memory runs out.
bool kiln_outline_create(const Charts *charts, uint32_t chart, Arena *scratch, Arena *arena, ChartOutline *outline);

static inline void kiln_outline_locate(const ChartOutline *outline, const float point[2], double in_box[2]) {
    in_box[0] = point[0] * outline->axis[0] + point[1] * outline->axis[1] - outline->low[0];
    in_box[1] = point[1] * outline->axis[0] - point[0] * outline->axis[1] - outline->low[1];
}
