// Branch and bound, after Guthe, Borodin and Klein, "Fast and Accurate Hausdorff Distance Calculation between Meshes"
// (2005). The distance to one triangle is convex, so a convex piece is no further from it than its corners are. A piece
// that no single triangle vouches for is cut along an edge of the nearest one, which on a plane ends at once.
#include "simplify/distance.h"

#include <assert.h>

enum {
    MAX_CORNERS = 8,
    MAX_CUTS = 96,
};

typedef struct Piece {
    Float4 corners[MAX_CORNERS]; // the last is repeated to fill its four
    uint32_t count;
    uint32_t cuts;
} Piece;

bool kiln_gauge_point(Gauge *gauge, Float4 point) {
    const Nearest nearest = kiln_tree_nearest(gauge->surface, point, gauge->guess, gauge->greatest);
    gauge->guess = nearest.triangle;
    const bool is_within = tolerated(nearest.distance) <= gauge->limit;
    gauge->greatest = KILN_MAX(is_within ? nearest.distance : gauge->limit / DISTANCE_TOLERANCE, gauge->greatest);
    return is_within;
}

bool kiln_gauge_is_beyond(Gauge *gauge, Float4 point, float distance) {
    const Nearest nearest = kiln_tree_nearest(gauge->surface, point, gauge->guess, distance);
    gauge->guess = nearest.triangle;
    return nearest.distance > distance;
}

static Lanes four_corners(const Piece *piece, uint32_t first) {
    const Float4 *corners = piece->corners + first;
    return lanes_of(corners[0], corners[1], corners[2], corners[3]);
}

static void pad(Piece *piece) {
    for (uint32_t i = piece->count; i % 4; i++) {
        piece->corners[i] = piece->corners[i - 1];
    }
}

// Returns the greatest distance of a corner from the triangle, and sets that corner.
static float furthest_corner(const Piece *piece, const Float4 triangle[3], uint32_t *corner) {
    float greatest = -1;
    for (uint32_t i = 0; i < piece->count; i += 4) {
        const Lanes corners = four_corners(piece, i);
        const Float4 distances = lanes_squared_triangle_distance(lanes_sub(lanes_splat(triangle[0]), corners),
                                                                 lanes_sub(lanes_splat(triangle[1]), corners),
                                                                 lanes_sub(lanes_splat(triangle[2]), corners));
        const float highest = float4_highest(distances);
        *corner = highest > greatest ? i + float4_find(distances, highest) : *corner;
        greatest = KILN_MAX(highest, greatest);
    }
    return sqrtf(greatest);
}

// Sets how far each corner is beyond a plane, and returns the lesser of how far the piece reaches to either side.
static float measure_sides(const Piece *piece, Float4 origin, Float4 normal, float offset, float sides[MAX_CORNERS]) {
    float low = INFINITY;
    float high = -INFINITY;
    for (uint32_t i = 0; i < piece->count; i++) {
        sides[i] = kiln_float4_dot(piece->corners[i] - origin, normal) - offset;
        low = KILN_MIN(sides[i], low);
        high = KILN_MAX(sides[i], high);
    }
    return KILN_MIN(-low, high);
}

// A plane that stands just outside the edge of the triangle that best divides the piece. False if none does.
static bool divide_at_edge(const Piece *piece, const Float4 triangle[3], float margin, float sides[MAX_CORNERS]) {
    const Float4 normal = float4_cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    float best = margin / 2;
    for (size_t edge = 0; edge < 3; edge++) {
        float tried[MAX_CORNERS] = {0};
        const Float4 outward =
            kiln_float4_unit(float4_cross(triangle[(edge + 1) % 3] - triangle[edge], kiln_float4_unit(normal)));
        const float reach = measure_sides(piece, triangle[edge], outward, margin, tried);
        for (uint32_t i = 0; reach > best && i < piece->count; i++) {
            sides[i] = tried[i];
        }
        best = KILN_MAX(reach, best);
    }
    return best > margin / 2;
}

// Into the halves of a cut, each with at most one corner more.
static void cut(const Piece *piece, const float sides[MAX_CORNERS], Piece halves[2]) {
    halves[0].count = halves[1].count = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        const uint32_t next = i + 1 < piece->count ? i + 1 : 0;
        Piece *own = &halves[sides[i] > 0];
        // Rounding can bend a thin piece, so that it crosses the plane more than twice.
        own->corners[KILN_MIN(own->count, MAX_CORNERS - 1)] = piece->corners[i];
        own->count = KILN_MIN(own->count + 1, MAX_CORNERS);
        for (Piece *half = halves; (sides[i] > 0) != (sides[next] > 0) && half < halves + 2; half++) {
            half->corners[KILN_MIN(half->count, MAX_CORNERS - 1)] =
                piece->corners[i] + (piece->corners[next] - piece->corners[i]) * (sides[i] / (sides[i] - sides[next]));
            half->count = KILN_MIN(half->count + 1, MAX_CORNERS);
        }
    }
}

static void cut_by_diagonal(const Piece *piece, Piece halves[2]) {
    halves[0].count = halves[1].count = MAX_CORNERS / 2 + 1;
    for (uint32_t i = 0; i <= MAX_CORNERS / 2; i++) {
        halves[0].corners[i] = piece->corners[i];
        halves[1].corners[i] = piece->corners[(i + MAX_CORNERS / 2) % MAX_CORNERS];
    }
}

typedef enum Verdict {
    VERDICT_NEAR,
    VERDICT_CUT,
    VERDICT_FAR,
} Verdict;

static Verdict examine(Gauge *gauge, const Piece *piece, Piece halves[2], Float4 *fault) {
    Float4 centre = {0};
    for (uint32_t i = 0; i < piece->count; i++) {
        centre += piece->corners[i];
    }
    centre *= 1 / (float)piece->count;
    Float4 outermost = {0};
    float squared_radius = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        const Float4 offset = piece->corners[i] - centre;
        const float squared = kiln_float4_dot(offset, offset);
        outermost = squared > squared_radius ? offset : outermost;
        squared_radius = KILN_MAX(squared, squared_radius);
    }
    const float radius = sqrtf(squared_radius);
    const float goal = tolerated(gauge->greatest);
    const Nearest nearest = kiln_tree_nearest(gauge->surface, centre, gauge->guess, KILN_MAX(goal - radius, goal / 2));
    gauge->guess = nearest.triangle;
    *fault = centre;
    if (nearest.distance > gauge->greatest && !kiln_gauge_point(gauge, centre)) {
        return VERDICT_FAR;
    }
    if (nearest.distance + radius <= tolerated(gauge->greatest) || radius <= SMALLEST_DISTANCE / 4) {
        return VERDICT_NEAR;
    }
    const Float4 triangle[] = {tree_corner(gauge->surface, nearest.triangle, 0),
                               tree_corner(gauge->surface, nearest.triangle, 1),
                               tree_corner(gauge->surface, nearest.triangle, 2)};
    uint32_t corner = 0;
    const float furthest = furthest_corner(piece, triangle, &corner);
    if (furthest <= tolerated(gauge->greatest)) {
        return VERDICT_NEAR;
    }
    if (piece->count == MAX_CORNERS) {
        cut_by_diagonal(piece, halves);
        return VERDICT_CUT;
    }
    float sides[MAX_CORNERS] = {0};
    const float margin = (tolerated(gauge->greatest) - KILN_MIN(nearest.distance, goal)) / 2;
    if (!divide_at_edge(piece, triangle, KILN_MAX(margin, SMALLEST_DISTANCE / 4), sides)) {
        *fault = piece->corners[corner];
        if (!kiln_gauge_point(gauge, *fault)) {
            return VERDICT_FAR;
        }
        if (furthest <= tolerated(gauge->greatest)) {
            return VERDICT_NEAR;
        }
        measure_sides(piece, centre, outermost, 0, sides);
    }
    cut(piece, sides, halves);
    return VERDICT_CUT;
}

bool kiln_gauge_triangle(Gauge *gauge, const Float4 corners[3], Float4 *fault) {
    Piece stack[MAX_CUTS + 2];
    stack[0] = (Piece){{corners[0], corners[1], corners[2], corners[2]}, .count = 3};
    // Small triangles come in order, and often lie by the same one of the surface.
    const Float4 last[] = {tree_corner(gauge->surface, gauge->guess, 0), tree_corner(gauge->surface, gauge->guess, 1),
                           tree_corner(gauge->surface, gauge->guess, 2)};
    uint32_t corner = 0;
    for (uint32_t count = furthest_corner(stack, last, &corner) > tolerated(gauge->greatest); count;) {
        const Piece piece = stack[--count];
        const Verdict verdict = examine(gauge, &piece, stack + count, fault);
        // What cannot be shown to be near counts as far.
        if (verdict == VERDICT_FAR || (verdict == VERDICT_CUT && piece.cuts == MAX_CUTS)) {
            return false;
        }
        for (uint32_t half = 0, first = count; verdict == VERDICT_CUT && half < 2; half++) {
            if (stack[first + half].count) {
                stack[count] = stack[first + half];
                stack[count].cuts = piece.cuts + 1;
                pad(&stack[count++]);
            }
        }
        assert(count <= MAX_CUTS + 1);
    }
    return true;
}
