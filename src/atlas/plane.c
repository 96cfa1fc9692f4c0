// Convex hulls by the monotone chain: Andrew, "Another Efficient Algorithm for Convex Hulls in Two Dimensions" (1979).
#include "atlas/plane.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LONGEST_INSERTION_SORT = 48,
    MAX_WEIGHED_CORNERS = 64
};

static bool is_before(Vec2 a, Vec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

static int compare_points(const void *a, const void *b) {
    return is_before(*(const Vec2 *)b, *(const Vec2 *)a) - is_before(*(const Vec2 *)a, *(const Vec2 *)b);
}

static void sort_points(Vec2 *points, uint32_t count) {
    if (count > LONGEST_INSERTION_SORT) {
        qsort(points, count, sizeof *points, compare_points);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const Vec2 point = points[i];
        uint32_t place = i;
        for (; place > 0 && is_before(point, points[place - 1]); place--) {
            points[place] = points[place - 1];
        }
        points[place] = point;
    }
}

uint32_t kiln_convex_hull(Vec2 *points, uint32_t count, Vec2 *ring) {
    if (count == 0) {
        return 0;
    }
    sort_points(points, count);
    uint32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        while (size >= 2 && kiln_area2(ring[size - 2], ring[size - 1], points[i]) <= 0) {
            size--;
        }
        ring[size++] = points[i];
    }
    const uint32_t lower = size;
    for (uint32_t i = count - 1; i-- > 0;) {
        if (i > 0 && kiln_area2(points[0], points[count - 1], points[i]) <= 0) {
            continue;
        }
        while (size > lower && kiln_area2(ring[size - 2], ring[size - 1], points[i]) <= 0) {
            size--;
        }
        ring[size++] = points[i];
    }
    return size - 1;
}

static uint32_t thin(Vec2 *ring, uint32_t count) {
    if (count > MAX_WEIGHED_CORNERS) {
        for (size_t i = 0; i < MAX_WEIGHED_CORNERS; i++) {
            ring[i] = ring[i * count / MAX_WEIGHED_CORNERS];
        }
        count = MAX_WEIGHED_CORNERS;
    }
    for (; count > KILN_HULL_CORNERS; count--) {
        uint32_t flattest = 0;
        double least = INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            const double area = kiln_area2(ring[i ? i - 1 : count - 1], ring[i], ring[i + 1 < count ? i + 1 : 0]);
            flattest = area < least ? i : flattest;
            least = KILN_MIN(area, least);
        }
        for (uint32_t i = flattest; i + 1 < count; i++) {
            ring[i] = ring[i + 1];
        }
    }
    return count;
}

void kiln_hull_create(Vec2 *points, uint32_t count, Hull *hull) {
    Vec2 *ring = points + count;
    if (count == 0) {
        *hull = (Hull){0};
        return;
    }
    const uint32_t edge_count = kiln_convex_hull(points, count, ring);
    hull->count = thin(ring, KILN_MAX(edge_count, 1));
    hull->area = 0;
    for (uint32_t i = 0; i < hull->count; i++) {
        hull->corners[i][0] = (float)ring[i].x;
        hull->corners[i][1] = (float)ring[i].y;
        hull->area += i >= 2 ? kiln_area2(ring[0], ring[i - 1], ring[i]) / 2 : 0;
    }
}

void kiln_hull_join(const Hull *fixed, const Hull *moving, const RigidMotion *motion, Hull *joined) {
    assert(fixed->count <= KILN_HULL_CORNERS && moving->count <= KILN_HULL_CORNERS);
    Vec2 points[4 * KILN_HULL_CORNERS + 2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < fixed->count; i++) {
        points[count++] = kiln_vec2_load(fixed->corners[i]);
    }
    for (uint32_t i = 0; i < moving->count; i++) {
        points[count++] = kiln_move2(motion, kiln_vec2_load(moving->corners[i]));
    }
    kiln_hull_create(points, count, joined);
}

static HullFrame span(const Hull *hull, Vec2 axis) {
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t i = 0; i < hull->count; i++) {
        const double along = kiln_dot2(kiln_vec2_load(hull->corners[i]), axis);
        low = KILN_MIN(low, along);
        high = KILN_MAX(high, along);
    }
    return (HullFrame){axis, low, high - low};
}

HullFrame kiln_hull_frame(const Hull *hull) {
    HullFrame best = {{1, 0}, 0, 0};
    double least = INFINITY;
    for (uint32_t i = 0; i < hull->count; i++) {
        const Vec2 axis = kiln_direction2(
            kiln_sub2(kiln_vec2_load(hull->corners[(i + 1) % hull->count]), kiln_vec2_load(hull->corners[i])));
        const HullFrame along = span(hull, axis);
        const HullFrame across = span(hull, kiln_left_of(axis));
        if (along.length * across.length < least) {
            least = along.length * across.length;
            best = along.length > across.length ? along : across;
        }
    }
    return best;
}

bool kiln_hull_is_longer(const Hull *hull, double limit) {
    const Vec2 size = {span(hull, (Vec2){1, 0}).length, span(hull, (Vec2){0, 1}).length};
    return kiln_square2(size) > limit * limit && kiln_hull_frame(hull).length > limit;
}
