#include "author/shapes/polygon.h"

enum {
    MAX_POINTS = 10000 // which bounds the search for edges that cross
};

static bool is_same(kiln_vec2 a, kiln_vec2 b) {
    return fabs(a.x - b.x) <= 1e-9 && fabs(a.y - b.y) <= 1e-9;
}

static bool add_ring(kiln_shape *shape, Polygon *polygon, const kiln_vec2 *given, size_t size, size_t ring) {
    const uint32_t first = polygon->count;
    kiln_vec2 *points = polygon->points + first;
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (!kiln_is_measure(given[i].x) || !kiln_is_measure(given[i].y)) {
            return kiln_shape_refuse(shape, "point %zu of ring %zu of a polygon is not finite", i + 1, ring + 1);
        }
        points[count] = (kiln_vec2){(float)given[i].x, (float)given[i].y};
        count += count == 0 || !is_same(points[count], points[count - 1]);
    }
    count -= count > 1 && is_same(points[0], points[count - 1]);
    double area = 0;
    for (uint32_t i = 2; i < count; i++) {
        area += kiln_left_turn(points[0], points[i - 1], points[i]);
    }
    if (area == 0) {
        return kiln_shape_refuse(shape, "ring %zu of a polygon has no area, or crosses itself", ring + 1);
    }
    for (uint32_t i = 1; (area > 0) != (ring == 0) && i < count - i; i++) {
        const kiln_vec2 point = points[i];
        points[i] = points[count - i];
        points[count - i] = point;
    }
    for (uint32_t i = 0; i < count; i++) {
        polygon->next[first + i] = first + (i + 1) % count;
        polygon->previous[first + i] = first + (i + count - 1) % count;
    }
    polygon->count += count;
    return true;
}

static bool ranges_meet(double a, double b, double c, double d) {
    return KILN_MAX(a, b) >= KILN_MIN(c, d) && KILN_MAX(c, d) >= KILN_MIN(a, b);
}

static bool edges_meet(const Polygon *polygon, uint32_t i, uint32_t j) {
    const kiln_vec2 a = polygon->points[i];
    const kiln_vec2 b = polygon->points[polygon->next[i]];
    const kiln_vec2 c = polygon->points[j];
    const kiln_vec2 d = polygon->points[polygon->next[j]];
    if (polygon->next[i] == j || polygon->next[j] == i) {
        const double onward = (b.x - a.x) * (d.x - c.x) + (b.y - a.y) * (d.y - c.y);
        return onward < 0 && kiln_left_turn(a, b, c) == 0 && kiln_left_turn(a, b, d) == 0;
    }
    return ranges_meet(a.x, b.x, c.x, d.x) && ranges_meet(a.y, b.y, c.y, d.y) &&
           kiln_left_turn(a, b, c) * kiln_left_turn(a, b, d) <= 0 &&
           kiln_left_turn(c, d, a) * kiln_left_turn(c, d, b) <= 0;
}

// How often the other rings wind round the first point of a ring.
static int winding_round(const Polygon *polygon, uint32_t first) {
    const kiln_vec2 point = polygon->points[first];
    int winding = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        const kiln_vec2 a = polygon->points[i];
        const kiln_vec2 b = polygon->points[polygon->next[i]];
        const bool is_rising = b.y > point.y;
        if ((i < first || i > polygon->previous[first]) && (a.y > point.y) != is_rising &&
            (kiln_left_turn(a, b, point) > 0) == is_rising) {
            winding += is_rising ? 1 : -1;
        }
    }
    return winding;
}

static bool is_simple(kiln_shape *shape, const Polygon *polygon) {
    for (uint32_t i = 0; i < polygon->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (edges_meet(polygon, i, j)) {
                return kiln_shape_refuse(shape, "a polygon's edges cross or touch; a notch belongs in the outline");
            }
        }
    }
    for (uint32_t first = polygon->previous[0] + 1; first < polygon->count; first = polygon->previous[first] + 1) {
        if (winding_round(polygon, first) != 1) {
            return kiln_shape_refuse(shape, "a polygon's hole is outside its outline, or inside another hole");
        }
    }
    return true;
}

bool kiln_polygon_create(kiln_shape *shape, const kiln_vec2 *points, const size_t *ring_sizes, size_t ring_count,
                         Arena *arena, Polygon *polygon) {
    *polygon = (Polygon){0};
    if (!points || !ring_sizes || !ring_count) {
        return kiln_shape_refuse(shape, "a polygon needs an outline");
    }
    size_t total = 0;
    for (size_t ring = 0; ring < ring_count; ring++) {
        if (ring_sizes[ring] < 3 || ring_sizes[ring] > MAX_POINTS - total) {
            return kiln_shape_refuse(shape, "a polygon needs at least 3 points in each ring, and at most %d in all",
                                     MAX_POINTS);
        }
        total += ring_sizes[ring];
    }
    polygon->points = KILN_ALLOC(arena, kiln_vec2, total);
    polygon->next = KILN_ALLOC(arena, uint32_t, total);
    polygon->previous = KILN_ALLOC(arena, uint32_t, total);
    if (arena->failed) {
        return kiln_shape_refuse_memory(shape);
    }
    for (size_t ring = 0; ring < ring_count; points += ring_sizes[ring++]) {
        if (!add_ring(shape, polygon, points, ring_sizes[ring], ring)) {
            return false;
        }
    }
    if (is_simple(shape, polygon) && !kiln_polygon_triangulate(polygon, arena)) {
        return arena->failed ? kiln_shape_refuse_memory(shape) : kiln_shape_refuse(shape, "a polygon's edges touch");
    }
    return kiln_shape_is_sound(shape);
}

void kiln_polygon_add_cap(kiln_shape *shape, const Polygon *polygon, const Vec3 *positions, Vec3 normal,
                          bool is_reversed) {
    if (!kiln_shape_reserve(shape, polygon->count, polygon->triangle_count)) {
        return;
    }
    const uint32_t first = shape->vertex_count;
    for (uint32_t i = 0; i < polygon->count; i++) {
        kiln_shape_add_vertex(shape, &(ShapeVertex){positions[i], normal, kiln_plane_uv(normal, positions[i])});
    }
    for (size_t t = 0; t < polygon->triangle_count; t++) {
        const uint32_t *indices = polygon->indices + t * 3;
        kiln_shape_add_triangle(shape, first + indices[0], first + indices[1 + is_reversed],
                                first + indices[2 - is_reversed]);
    }
}
