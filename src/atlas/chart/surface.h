// Which triangles meet at which edges. Edge `e` runs from corner `e` to the next corner of triangle `e / 3`.
#pragma once

#include "atlas/charts.h"
#include "base/vector.h"
#include "mesh/weld.h"

typedef struct ChartTriangle {
    Vec3 normal;
    double area;    // zero for a triangle that is left out
    bool is_sliver; // so thin that its normal is rounding noise
} ChartTriangle;

typedef struct ChartSurface {
    const float *positions;
    uint32_t vertex_count;
    uint32_t triangle_count;
    const uint32_t *indices; // the first vertex at each corner's position
    const uint32_t *twins;   // for each edge, the one that runs back along it, or KILN_NONE
    const ChartTriangle *facets;
} ChartSurface;

bool kiln_surface_create(const ChartSource *source, Arena *arena, ChartSurface *surface);

static inline Vec3 kiln_corner_position(const ChartSurface *surface, uint32_t corner) {
    return kiln_vec3_load(surface->positions + (size_t)surface->indices[corner] * 3);
}

static inline Vec3 kiln_edge_vector(const ChartSurface *surface, uint32_t edge) {
    return kiln_sub(kiln_corner_position(surface, kiln_next_corner(edge)), kiln_corner_position(surface, edge));
}
