// Anticlockwise triangles cover each place as often as their boundary winds around it. So they do not overlap if the
// boundary never crosses itself, and only one of its connected parts runs anticlockwise.
#include "atlas/chart/piece.h"
#include "base/buckets.h"
#include "base/union_find.h"

#include <assert.h>

enum {
    LEAF_SIZE = 4,
    WORK_PER_EDGE = 256,
    MAX_PASSES_THROUGH_POINT = 8
};

typedef struct Bounds {
    Vec2 low, high;
} Bounds;

typedef struct Segment {
    uint32_t edge, from, to;
} Segment;

// A binary tree of boxes over the segments in the order of the boundary, which keeps neighbours together.
typedef struct Outline {
    const Vec2 *points;
    Segment *segments;
    uint32_t count;
    uint32_t leaf_count; // a power of two; node 1 is the root, and node n has the children 2n and 2n + 1
    Bounds *boxes;
    int64_t work_left;
    Clashes *clashes;
} Outline;

static void add_clash(Clashes *clashes, uint32_t first, uint32_t second) {
    clashes->is_clear = false;
    if (clashes->count < KILN_MAX_CLASHES) {
        clashes->edges[clashes->count][0] = first;
        clashes->edges[clashes->count++][1] = second;
    }
}

// Which side of a line a point is on; zero also when rounding leaves that in doubt.
static int side(Vec2 from, Vec2 to, Vec2 point) {
    const double left = (to.x - from.x) * (point.y - from.y);
    const double right = (to.y - from.y) * (point.x - from.x);
    const double doubt = 0x1p-50 * (fabs(left) + fabs(right));
    return (left - right > doubt) - (right - left > doubt);
}

static Bounds segment_bounds(const Outline *outline, Segment segment) {
    const Vec2 a = outline->points[segment.from];
    const Vec2 b = outline->points[segment.to];
    return (Bounds){{KILN_MIN(a.x, b.x), KILN_MIN(a.y, b.y)}, {KILN_MAX(a.x, b.x), KILN_MAX(a.y, b.y)}};
}

static Bounds unite(Bounds a, Bounds b) {
    return (Bounds){{KILN_MIN(a.low.x, b.low.x), KILN_MIN(a.low.y, b.low.y)},
                    {KILN_MAX(a.high.x, b.high.x), KILN_MAX(a.high.y, b.high.y)}};
}

static bool are_apart(Bounds a, Bounds b) {
    return a.low.x > b.high.x || b.low.x > a.high.x || a.low.y > b.high.y || b.low.y > a.high.y;
}

static bool lie_along(const Vec2 *points, uint32_t shared, uint32_t a, uint32_t b) {
    return kiln_dot2(kiln_sub2(points[a], points[shared]), kiln_sub2(points[b], points[shared])) > 0 &&
           side(points[shared], points[a], points[b]) == 0;
}

static bool segments_clash(const Outline *outline, Segment a, Segment b) {
    const Vec2 *p = outline->points;
    if (a.from == b.from || a.from == b.to) {
        return lie_along(p, a.from, a.to, b.from ^ b.to ^ a.from);
    }
    if (a.to == b.from || a.to == b.to) {
        return lie_along(p, a.to, a.from, b.from ^ b.to ^ a.to);
    }
    return !are_apart(segment_bounds(outline, a), segment_bounds(outline, b)) &&
           side(p[a.from], p[a.to], p[b.from]) * side(p[a.from], p[a.to], p[b.to]) <= 0 &&
           side(p[b.from], p[b.to], p[a.from]) * side(p[b.from], p[b.to], p[a.to]) <= 0;
}

static void compare_leaves(const Outline *outline, uint32_t a, uint32_t b) {
    const uint32_t a_end = KILN_MIN((a + 1) * LEAF_SIZE, outline->count);
    const uint32_t b_end = KILN_MIN((b + 1) * LEAF_SIZE, outline->count);
    for (uint32_t i = a * LEAF_SIZE; i < a_end; i++) {
        for (uint32_t j = a == b ? i + 1 : b * LEAF_SIZE; j < b_end; j++) {
            if (segments_clash(outline, outline->segments[i], outline->segments[j])) {
                add_clash(outline->clashes, outline->segments[i].edge, outline->segments[j].edge);
            }
        }
    }
}

static void compare_nodes(Outline *outline, uint32_t a, uint32_t b) {
    if (are_apart(outline->boxes[a], outline->boxes[b]) || outline->clashes->count == KILN_MAX_CLASHES) {
        return;
    }
    if (--outline->work_left < 0) {
        outline->clashes->is_clear = false;
    } else if (a >= outline->leaf_count) {
        compare_leaves(outline, a - outline->leaf_count, b - outline->leaf_count);
    } else {
        compare_nodes(outline, 2 * a, 2 * b);
        compare_nodes(outline, 2 * a, 2 * b + 1);
        compare_nodes(outline, 2 * a + 1, 2 * b + 1);
        if (a != b) {
            compare_nodes(outline, 2 * a + 1, 2 * b);
        }
    }
}

static bool find_crossings(Outline *outline, Arena *scratch) {
    while (outline->leaf_count * LEAF_SIZE < outline->count) {
        outline->leaf_count *= 2;
    }
    Bounds *boxes = outline->boxes = KILN_ALLOC(scratch, Bounds, (size_t)outline->leaf_count * 2);
    if (!boxes) {
        return false;
    }
    for (uint32_t leaf = 0; leaf < outline->leaf_count; leaf++) {
        Bounds box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
        for (uint32_t i = leaf * LEAF_SIZE; i < KILN_MIN((leaf + 1) * LEAF_SIZE, outline->count); i++) {
            box = unite(box, segment_bounds(outline, outline->segments[i]));
        }
        boxes[outline->leaf_count + leaf] = box;
    }
    for (size_t node = outline->leaf_count - 1; node > 0; node--) {
        boxes[node] = unite(boxes[2 * node], boxes[2 * node + 1]);
    }
    outline->work_left = (int64_t)outline->count * WORK_PER_EDGE;
    compare_nodes(outline, 1, 1);
    return true;
}

// The next boundary edge, found by turning about the end of this one through the piece.
static uint32_t next_on_boundary(const ChartPiece *piece, uint32_t edge) {
    uint32_t next = kiln_next_corner(edge);
    while (piece->twins[next] != KILN_NONE) {
        next = kiln_next_corner(piece->twins[next]);
    }
    return next;
}

// The angle of surface at a boundary point, anticlockwise from the edge that leaves to the edge that arrives.
typedef struct Wedge {
    uint32_t edge;
    Vec2 first, last;
    uint32_t earlier; // another wedge at the same point
} Wedge;

static bool is_within(const Wedge *wedge, Vec2 tip, Vec2 point) {
    const bool after_first = side(tip, wedge->first, point) > 0;
    const bool before_last = side(tip, wedge->last, point) < 0;
    return side(tip, wedge->first, wedge->last) > 0 ? after_first && before_last : after_first || before_last;
}

// Where the boundary passes through a point again, the wedges must lie side by side.
static void check_wedge(const Wedge *wedges, uint32_t index, Vec2 tip, Clashes *clashes) {
    const Wedge *wedge = &wedges[index];
    uint32_t passes = 1;
    for (uint32_t i = wedge->earlier; i != KILN_NONE; i = wedges[i].earlier) {
        if (++passes > MAX_PASSES_THROUGH_POINT || is_within(wedge, tip, wedges[i].first) ||
            is_within(&wedges[i], tip, wedge->first)) {
            add_clash(clashes, wedge->edge, wedges[i].edge);
            return;
        }
    }
}

static bool trace(const ChartPiece *piece, Outline *outline, Arena *scratch) {
    bool *is_traced = KILN_ZEROED(scratch, bool, (size_t)piece->triangle_count * 3);
    uint32_t *wedge_at = kiln_unset_indices(scratch, piece->point_count);
    Wedge *wedges = KILN_ALLOC(scratch, Wedge, (size_t)piece->triangle_count + 2);
    outline->segments = KILN_ALLOC(scratch, Segment, (size_t)piece->triangle_count + 2);
    if (!is_traced || !wedge_at || !wedges || !outline->segments) {
        return false;
    }
    for (uint32_t start = 0; start < piece->triangle_count * 3; start++) {
        for (uint32_t edge = start; piece->twins[edge] == KILN_NONE && !is_traced[edge];) {
            const Segment segment = {edge, piece->indices[edge], piece->indices[kiln_next_corner(edge)]};
            is_traced[edge] = true;
            edge = next_on_boundary(piece, edge);
            const Vec2 ahead = piece->points[piece->indices[kiln_next_corner(edge)]];
            assert(outline->count < piece->triangle_count + 2);
            wedges[outline->count] = (Wedge){edge, ahead, piece->points[segment.from], wedge_at[segment.to]};
            check_wedge(wedges, outline->count, piece->points[segment.to], outline->clashes);
            wedge_at[segment.to] = outline->count;
            outline->segments[outline->count++] = segment;
        }
    }
    return true;
}

static bool check_loops(const ChartPiece *piece, const Outline *outline, Arena *scratch) {
    uint32_t *loops = kiln_sets_create(scratch, piece->point_count);
    double *areas = KILN_ZEROED(scratch, double, piece->point_count);
    if (!loops || !areas) {
        return false;
    }
    for (uint32_t i = 0; i < outline->count; i++) {
        kiln_sets_join(loops, outline->segments[i].from, outline->segments[i].to);
    }
    for (uint32_t i = 0; i < outline->count; i++) {
        const uint32_t root = kiln_sets_find(loops, outline->segments[i].from);
        areas[root] += kiln_cross2(kiln_sub2(piece->points[outline->segments[i].from], piece->points[root]),
                                   kiln_sub2(piece->points[outline->segments[i].to], piece->points[root]));
    }
    uint32_t outer_count = 0;
    for (uint32_t point = 0; point < piece->point_count; point++) {
        outer_count += areas[point] > 0;
    }
    outline->clashes->is_clear &= outer_count == 1;
    return true;
}

bool kiln_piece_find_clashes(const ChartPiece *piece, Arena *scratch, Clashes *clashes) {
    clashes->count = 0;
    clashes->is_clear = true;
    if (piece->triangle_count == 2 && piece->point_count == 4) {
        return true;
    }
    Outline outline = {.points = piece->points, .leaf_count = 1, .clashes = clashes};
    return trace(piece, &outline, scratch) && find_crossings(&outline, scratch) &&
           check_loops(piece, &outline, scratch);
}
