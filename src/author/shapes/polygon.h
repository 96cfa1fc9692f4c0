// Polygons with holes: checked, wound and cut into triangles.
#pragma once

#include "author/shapes/making.h"
#include "base/arena.h"

// The inside is to the left of each edge. The points of a ring are consecutive, and no two in a row are equal.
typedef struct Polygon {
    kiln_vec2 *points; // rounded to floats, so that what is a triangle here is one in the shape
    uint32_t *next;
    uint32_t *previous;
    uint32_t count;
    uint32_t *indices;
    uint32_t triangle_count;
} Polygon;

// Twice the area, which is positive for a left turn.
static inline double kiln_left_turn(kiln_vec2 a, kiln_vec2 b, kiln_vec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static inline double kiln_polygon_edge_length(const Polygon *polygon, uint32_t from) {
    const kiln_vec2 a = polygon->points[from];
    const kiln_vec2 b = polygon->points[polygon->next[from]];
    return kiln_length((Vec3){b.x - a.x, b.y - a.y, 0});
}

// False once `shape` is faulty, which a bad polygon makes it.
bool kiln_polygon_create(kiln_shape *shape, const kiln_vec2 *points, const size_t *ring_sizes, size_t ring_count,
                         Arena *arena, Polygon *polygon);
// Fills in the indices. False if the arena failed, or if rounding hid that edges cross.
bool kiln_polygon_triangulate(Polygon *polygon, Arena *arena);
// Adds it as a flat face, with its points at `positions`. It is counter-clockwise about `normal` unless `is_reversed`.
void kiln_polygon_add_cap(kiln_shape *shape, const Polygon *polygon, const Vec3 *positions, Vec3 normal,
                          bool is_reversed);
