#include "atlas/pack/outline.h"

#include "base/buckets.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_DIRECTIONS = 48,
    SHORT_LIST = 16,
};

// Of the chart's size, added to each side of a box. Between boxes of equal area, the shorter gutter wins.
static const double BOX_MARGIN = 0.02;

typedef struct Point {
    double x;
    double y;
} Point;

static double cross(Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static Point chart_point(const Charts *charts, uint32_t point) {
    return (Point){charts->points[2 * (size_t)point], charts->points[2 * (size_t)point + 1]};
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
                const Point from = chart_point(charts, first + a), to = chart_point(charts, first + b);
                segments[(*count)++] = (Segment){{from.x, from.y}, {to.x, to.y}};
                odd[b] = false;
            }
        }
    }
    return segments;
}

static int compare_points(const void *left, const void *right) {
    const Point *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static void sort_points(Point *points, size_t count) {
    if (count > SHORT_LIST) {
        qsort(points, count, sizeof *points, compare_points);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const Point moved = points[i];
        size_t at = i;
        for (; at > 0 && compare_points(&points[at - 1], &moved) > 0; at--) {
            points[at] = points[at - 1];
        }
        points[at] = moved;
    }
}

// Andrew's monotone chain. `hull` has room for twice the points, and ends with its first. Returns its edge count.
static size_t find_hull(Point *points, size_t count, Point *hull) {
    sort_points(points, count);
    size_t size = 0, fixed = 1;
    for (size_t i = 0; i + 1 < 2 * count; i++) {
        const Point next = points[i < count ? i : 2 * count - 2 - i];
        fixed = i == count ? size : fixed;
        while (size > fixed && cross(hull[size - 2], hull[size - 1], next) <= 0) {
            size--;
        }
        hull[size++] = next;
    }
    return size ? size - 1 : 0;
}

static void measure_box(const Point *points, size_t count, Point axis, ChartOutline *box) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double along[2] = {points[i].x * axis.x + points[i].y * axis.y,
                                 points[i].y * axis.x - points[i].x * axis.y};
        for (size_t k = 0; k < 2; k++) {
            low[k] = KILN_MIN(low[k], along[k]);
            high[k] = KILN_MAX(high[k], along[k]);
        }
    }
    *box = (ChartOutline){
        .axis = {axis.x, axis.y}, .low = {low[0], low[1]}, .extent = {high[0] - low[0], high[1] - low[1]}};
}

// The smallest box lies along an edge of the hull. Of each stretch of a long hull, only the longest edge is tried.
static Point best_axis(const Point *hull, size_t edge_count) {
    const size_t stride = edge_count / MAX_DIRECTIONS + 1;
    Point best = {1, 0};
    double least = INFINITY, margin = 0;
    for (size_t first = 0; first < edge_count; first += stride) {
        Point edge = {0, 0};
        for (size_t i = first; i < KILN_MIN(first + stride, edge_count); i++) {
            const Point other = {hull[i + 1].x - hull[i].x, hull[i + 1].y - hull[i].y};
            edge = other.x * other.x + other.y * other.y > edge.x * edge.x + edge.y * edge.y ? other : edge;
        }
        const double length = sqrt(edge.x * edge.x + edge.y * edge.y);
        if (length > 0) {
            const Point axis = {edge.x / length, edge.y / length};
            ChartOutline box;
            measure_box(hull, edge_count, axis, &box);
            margin = margin > 0 ? margin : BOX_MARGIN * (box.extent[0] + box.extent[1]);
            const double area = (box.extent[0] + margin) * (box.extent[1] + margin);
            if (area < least) {
                least = area;
                best = box.extent[0] >= box.extent[1] ? axis : (Point){-axis.y, axis.x};
            }
        }
    }
    return best;
}

static bool fit_box(const Segment *border, uint32_t count, Arena *scratch, ChartOutline *outline) {
    Point *points = KILN_ALLOC(scratch, Point, 2 * (size_t)count),
          *hull = KILN_ALLOC(scratch, Point, 4 * (size_t)count);
    if (scratch->failed) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        points[2 * i] = (Point){border[i].from[0], border[i].from[1]};
        points[2 * i + 1] = (Point){border[i].to[0], border[i].to[1]};
    }
    const Point axis = best_axis(hull, find_hull(points, 2 * (size_t)count, hull));
    measure_box(points, 2 * (size_t)count, axis, outline);
    return true;
}

static void move_into_box(const ChartOutline *outline, Point point, double in_box[2]) {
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
    Point moment = {0, 0};
    double largest = -1;
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const uint32_t *indices = charts->corner_points + 3 * (size_t)charts->triangles[i];
        const Point a = chart_point(charts, indices[0]), b = chart_point(charts, indices[1]);
        const Point c = chart_point(charts, indices[2]), centre = {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
        const double area = fabs(cross(a, b, c)) / 2;
        outline->area += area;
        moment = (Point){moment.x + area * centre.x, moment.y + area * centre.y};
        if (area > largest) {
            largest = area;
            outline->largest_triangle = charts->triangles[i];
            move_into_box(outline, centre, outline->middle);
        }
    }
    if (outline->area > 0) {
        move_into_box(outline, (Point){moment.x / outline->area, moment.y / outline->area}, outline->core);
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
    uint32_t count = 0;
    const Segment *border = find_border(charts, chart, scratch, &count);
    Segment *segments = KILN_ALLOC(arena, Segment, count);
    if (!border || !segments || !fit_box(border, count, scratch, outline)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        move_into_box(outline, (Point){border[i].from[0], border[i].from[1]}, segments[i].from);
        move_into_box(outline, (Point){border[i].to[0], border[i].to[1]}, segments[i].to);
        const double dx = segments[i].to[0] - segments[i].from[0], dy = segments[i].to[1] - segments[i].from[1];
        outline->perimeter += sqrt(dx * dx + dy * dy);
    }
    outline->segments = segments;
    outline->segment_count = count;
    measure_inside(charts, chart, outline);
    return true;
}
