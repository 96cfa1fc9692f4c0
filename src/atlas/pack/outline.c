// A chart's border, and the box that it is packed in. The smallest rectangle around a convex polygon lies along one of
// its edges: Freeman and Shapira, "Determining the Minimum-Area Encasing Rectangle for an Arbitrary Closed Curve"
// (1975).
#include "atlas/pack/outline.h"

#include "atlas/plane.h"
#include "base/buckets.h"

#include <assert.h>

enum {
    MAX_DIRECTIONS = 48,
};

// Of the chart's size, added to each side of a box. Between boxes of equal area, the shorter gutter wins.
static const double BOX_MARGIN = 0.02;

static Vec2 chart_point(const Charts *charts, uint32_t point) {
    return kiln_vec2_load(charts->points + 2 * (size_t)point);
}

// Keeps the edges that an odd number of triangles share, which makes closed loops whatever the triangles are.
static Segment *find_border(const Charts *charts, uint32_t chart, Arena *scratch, uint32_t *count) {
    const uint32_t first = charts->first_point[chart], point_count = charts->first_point[chart + 1] - first;
    const uint32_t *triangles = charts->triangles + charts->first_triangle[chart];
    const size_t edge_count = 3 * (size_t)(charts->first_triangle[chart + 1] - charts->first_triangle[chart]);
    uint32_t *lower = KILN_ALLOC(scratch, uint32_t, edge_count), *upper = KILN_ALLOC(scratch, uint32_t, edge_count);
    bool *odd = KILN_ZEROED(scratch, bool, point_count);
    Segment *segments = KILN_ALLOC(scratch, Segment, edge_count);
    if (scratch->failed) {
        return NULL;
    }
    for (size_t e = 0; e < edge_count; e++) {
        const uint32_t *indices = charts->corner_points + 3 * (size_t)triangles[e / 3];
        const uint32_t a = indices[e % 3] - first, b = indices[(e + 1) % 3] - first;
        lower[e] = KILN_MIN(a, b);
        upper[e] = KILN_MAX(a, b);
        assert(upper[e] < point_count); // charts share no points
    }
    const Buckets edges = kiln_buckets_create(scratch, lower, edge_count, point_count);
    if (scratch->failed) {
        return NULL;
    }
    for (uint32_t a = 0; a < point_count; a++) {
        for (uint32_t i = edges.starts[a]; i < edges.starts[a + 1]; i++) {
            odd[upper[edges.members[i]]] ^= true;
        }
        for (uint32_t i = edges.starts[a]; i < edges.starts[a + 1]; i++) {
            const uint32_t b = upper[edges.members[i]];
            if (odd[b]) {
                const Vec2 from = chart_point(charts, first + a), to = chart_point(charts, first + b);
                segments[(*count)++] = (Segment){{from.x, from.y}, {to.x, to.y}};
                odd[b] = false;
            }
        }
    }
    return segments;
}

static void measure_box(const Vec2 *points, size_t count, Vec2 axis, ChartOutline *box) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double along[2] = {kiln_dot2(points[i], axis), kiln_cross2(axis, points[i])};
        for (size_t k = 0; k < 2; k++) {
            low[k] = KILN_MIN(low[k], along[k]);
            high[k] = KILN_MAX(high[k], along[k]);
        }
    }
    *box = (ChartOutline){
        .axis = {axis.x, axis.y}, .low = {low[0], low[1]}, .extent = {high[0] - low[0], high[1] - low[1]}};
}

// A hull with many edges is taken in groups, and only the longest edge of each group is tried.
static Vec2 best_axis(const Vec2 *hull, size_t edge_count) {
    const size_t stride = edge_count / MAX_DIRECTIONS + 1;
    Vec2 best = {1, 0};
    double least = INFINITY, margin = 0;
    for (size_t first = 0; first < edge_count; first += stride) {
        Vec2 edge = {0, 0};
        for (size_t i = first; i < KILN_MIN(first + stride, edge_count); i++) {
            const Vec2 other = kiln_sub2(hull[i + 1], hull[i]);
            edge = kiln_square2(other) > kiln_square2(edge) ? other : edge;
        }
        const double length = sqrt(kiln_square2(edge));
        if (length > 0) {
            const Vec2 axis = {edge.x / length, edge.y / length};
            ChartOutline box;
            measure_box(hull, edge_count, axis, &box);
            margin = margin > 0 ? margin : BOX_MARGIN * (box.extent[0] + box.extent[1]);
            const double area = (box.extent[0] + margin) * (box.extent[1] + margin);
            if (area < least) {
                least = area;
                best = box.extent[0] >= box.extent[1] ? axis : kiln_left_of(axis);
            }
        }
    }
    return best;
}

static bool fit_box(const Segment *border, uint32_t count, Arena *scratch, ChartOutline *outline) {
    Vec2 *points = KILN_ALLOC(scratch, Vec2, 2 * (size_t)count);
    Vec2 *hull = KILN_ALLOC(scratch, Vec2, 4 * (size_t)count);
    if (scratch->failed) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        points[2 * i] = (Vec2){border[i].from[0], border[i].from[1]};
        points[2 * i + 1] = (Vec2){border[i].to[0], border[i].to[1]};
    }
    const Vec2 axis = best_axis(hull, kiln_convex_hull(points, 2 * count, hull));
    measure_box(points, 2 * (size_t)count, axis, outline);
    return true;
}

static void move_into_box(const ChartOutline *outline, Vec2 point, double in_box[2]) {
    in_box[0] = point.x * outline->axis[0] + point.y * outline->axis[1] - outline->low[0];
    in_box[1] = point.y * outline->axis[0] - point.x * outline->axis[1] - outline->low[1];
}

// The distance to the border; 0 outside the chart.
static double depth_at(const ChartOutline *outline, const double point[2]) {
    double least = INFINITY;
    bool inside = false;
    for (const Segment *s = outline->segments; s < outline->segments + outline->segment_count; s++) {
        const double dx = s->to[0] - s->from[0], dy = s->to[1] - s->from[1];
        const double x = point[0] - s->from[0], y = point[1] - s->from[1];
        const double along = x * dx + y * dy, squared = dx * dx + dy * dy;
        const double t = along <= 0 ? 0 : along >= squared ? 1 : along / squared;
        least = KILN_MIN(least, (x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy));
        inside ^= (s->from[1] > point[1]) != (s->to[1] > point[1]) && (x * dy < y * dx) == (dy > 0);
    }
    return inside ? sqrt(least) : 0;
}

// Sets the area, and takes the deeper of two points for the core: the centroid, and that of the largest triangle.
static void measure_inside(const Charts *charts, uint32_t chart, ChartOutline *outline) {
    Vec2 moment = {0, 0};
    double largest = -1;
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const uint32_t *indices = charts->corner_points + 3 * (size_t)charts->triangles[i];
        const Vec2 a = chart_point(charts, indices[0]), b = chart_point(charts, indices[1]);
        const Vec2 c = chart_point(charts, indices[2]), centre = {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
        const double area = fabs(kiln_area2(a, b, c)) / 2;
        outline->area += area;
        moment = (Vec2){moment.x + area * centre.x, moment.y + area * centre.y};
        if (area > largest) {
            largest = area;
            outline->largest_triangle = charts->triangles[i];
            move_into_box(outline, centre, outline->middle);
        }
    }
    if (outline->area > 0) {
        move_into_box(outline, (Vec2){moment.x / outline->area, moment.y / outline->area}, outline->core);
        outline->core_radius = depth_at(outline, outline->core);
    }
    const double depth = depth_at(outline, outline->middle);
    if (depth >= outline->core_radius) {
        outline->core[0] = outline->middle[0];
        outline->core[1] = outline->middle[1];
        outline->core_radius = depth;
    }
}

bool kiln_outline_create(const Charts *charts, uint32_t chart, Arena *scratch, Arena *arena, ChartOutline *outline) {
    assert(chart < charts->count);
    uint32_t count = 0;
    const Segment *border = find_border(charts, chart, scratch, &count);
    Segment *segments = KILN_ALLOC(arena, Segment, count);
    if (!border || !segments || !fit_box(border, count, scratch, outline)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        move_into_box(outline, (Vec2){border[i].from[0], border[i].from[1]}, segments[i].from);
        move_into_box(outline, (Vec2){border[i].to[0], border[i].to[1]}, segments[i].to);
        const double dx = segments[i].to[0] - segments[i].from[0], dy = segments[i].to[1] - segments[i].from[1];
        outline->perimeter += sqrt(dx * dx + dy * dy);
    }
    outline->segments = segments;
    outline->segment_count = count;
    measure_inside(charts, chart, outline);
    return true;
}
