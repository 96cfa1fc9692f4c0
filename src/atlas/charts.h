// Cuts a surface into charts, and lays each flat.
#pragma once

#include "base/arena.h"
#include "base/pool.h"

// Vertices at one position are joined, whatever their numbers.
typedef struct ChartSource {
    const float *positions; // finite, three for each vertex
    uint32_t vertex_count;
    const uint32_t *indices;
    uint32_t triangle_count;
} ChartSource;

// A chart's triangles are connected through shared points, do not overlap, and wind anticlockwise (a positive area in x
// and y). Its points are in the units of the positions, so that its area is about that of its surface.
typedef struct Charts {
    uint32_t count;
    const uint32_t *first_triangle; // for each chart, and one past the last: where its run in `triangles` starts
    const uint32_t *triangles;      // the source's triangles, by chart; only those without any area are left out
    const uint32_t *first_point;    // for each chart, and one past the last
    const float *points;            // two for each
    const uint32_t *corner_points; // for each corner of the source, its point; KILN_NONE where the triangle is left out
    // For each chart, the first one that it is connected to, across any seams. Only kiln_charts_build gives these.
    const uint32_t *components;
} Charts;

typedef struct ChartSettings {
    // About how long a texel and a gutter will be, in the units of the positions: they say what a seam costs.
    double texel;
    double gutter;
    // No chart of several triangles is longer than about this, in the same units; 0 for no limit.
    double longest_side;
} ChartSettings;

// False when memory runs out.
bool kiln_charts_build(Pool *pool, const ChartSource *source, const ChartSettings *settings, Arena *arena,
                       Charts *charts);
// Makes `charts` anew, but for those in `kept`, which come first and in that order. False when memory runs out.
bool kiln_charts_rebuild(Pool *pool, const ChartSource *source, const ChartSettings *settings, const uint32_t *kept,
                         uint32_t kept_count, Arena *arena, Charts *charts);
