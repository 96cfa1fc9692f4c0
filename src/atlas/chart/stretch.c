// Measures the L2 stretch of Sander, Snyder, Gortler and Hoppe, "Texture Mapping Progressive Meshes" (2001), and
// repairs the few triangles that are folded or crushed.
#include "atlas/chart/piece.h"

#include <assert.h>

static const uint32_t UNTANGLING_SWEEPS = 24;

// Of one triangle's squared L2 stretch.
static const double MAX_STRETCH = 25;
static const double REPAIRED_STRETCH = 6;
// Triangles so small that all of them make up less than this fraction of a piece need only be anticlockwise.
static const double NEGLIGIBLE_FRACTION = 2e-5;
// Several times the rounding error of a float.
static const double HAIR = 0x1p-20;

typedef struct Flat {
    double twice_area;
    double spread; // the squared stretch, times twice_area squared
} Flat;

static inline Flat measure(const ChartPiece *piece, size_t triangle) {
    const uint32_t *indices = piece->indices + triangle * 3;
    const PieceShape *shape = &piece->shapes[triangle];
    const Vec2 base = kiln_sub2(piece->points[indices[1]], piece->points[indices[0]]);
    const Vec2 side = kiln_sub2(piece->points[indices[2]], piece->points[indices[0]]);
    const Vec2 rise = kiln_sub2(kiln_scale2(side, shape->base), kiln_scale2(base, shape->apex.x));
    return (Flat){kiln_cross2(base, side),
                  (kiln_square2(rise) + shape->apex.y * shape->apex.y * kiln_square2(base)) / 2};
}

static double true_area(const ChartPiece *piece, size_t triangle) {
    return piece->shapes[triangle].base * piece->shapes[triangle].apex.y / 2;
}

static bool is_negligible(const ChartPiece *piece, size_t triangle) {
    return true_area(piece, triangle) * piece->triangle_count < NEGLIGIBLE_FRACTION * piece->area;
}

static bool keeps_shape(Flat flat) {
    return flat.twice_area > 0 && flat.spread < MAX_STRETCH * flat.twice_area * flat.twice_area;
}

static bool is_sound(const ChartPiece *piece, size_t triangle, Flat flat) {
    return keeps_shape(flat) || (flat.twice_area > 0 && is_negligible(piece, triangle));
}

// Through memory, since a vectorising compiler has been known to drop a pair of casts.
static Vec2 round_to_floats(Vec2 point) {
    const volatile float x = (float)point.x;
    const volatile float y = (float)point.y;
    return (Vec2){x, y};
}

void kiln_piece_normalize(ChartPiece *piece) {
    double twice_area = 0;
    for (uint32_t triangle = 0; triangle < piece->triangle_count; triangle++) {
        twice_area += measure(piece, triangle).twice_area;
    }
    Vec2 sum = {0};
    for (uint32_t point = 0; point < piece->point_count; point++) {
        sum = kiln_add2(sum, piece->points[point]);
    }
    const Vec2 centre = kiln_scale2(sum, 1.0 / piece->point_count);
    const bool is_plausible = twice_area > piece->area / 2 && twice_area < piece->area * 8;
    const double scale = is_plausible ? sqrt(2 * piece->area / twice_area) : 1;
    for (uint32_t point = 0; point < piece->point_count; point++) {
        piece->points[point] = round_to_floats(kiln_scale2(kiln_sub2(piece->points[point], centre), scale));
    }
}

Stretch kiln_piece_stretch(const ChartPiece *piece, uint8_t *unsound) {
    double sum = 0;
    double area = 0;
    double flat_area = 0;
    uint32_t unsound_count = 0;
    for (uint32_t triangle = 0; triangle < piece->triangle_count; triangle++) {
        const Flat flat = measure(piece, triangle);
        if (keeps_shape(flat)) {
            sum += true_area(piece, triangle) * flat.spread / (flat.twice_area * flat.twice_area);
            area += true_area(piece, triangle);
            flat_area += flat.twice_area / 2;
        }
        const bool is_unsound = !is_sound(piece, triangle, flat);
        unsound_count += is_unsound;
        if (unsound) {
            unsound[triangle] = is_unsound;
        }
    }
    // No credit is given for growing, as a hair-thin piece does when it is untangled: the atlas pays for that.
    const double growth = flat_area / area;
    return (Stretch){area > 0 ? KILN_MAX(sum / area * growth, growth) : INFINITY, unsound_count};
}

// The least move of the three corners that gives the triangle enough area, to first order.
static void inflate(ChartPiece *piece, size_t triangle, Flat flat) {
    const uint32_t *indices = piece->indices + triangle * 3;
    Vec2 gradients[3];
    double steepness = 0;
    double reach = 0;
    for (size_t k = 0; k < 3; k++) {
        gradients[k] =
            kiln_left_of(kiln_sub2(piece->points[indices[(k + 2) % 3]], piece->points[indices[(k + 1) % 3]]));
        steepness += kiln_square2(gradients[k]);
        reach = KILN_MAX(reach, kiln_square2(piece->points[indices[k]]));
    }
    const double shapely = is_negligible(piece, triangle) ? 0 : sqrt(flat.spread / REPAIRED_STRETCH);
    const double wanted = KILN_MAX(KILN_MAX(shapely, true_area(piece, triangle) / 2), HAIR * sqrt(reach * steepness));
    const double step = steepness > 0 ? KILN_MIN((wanted - flat.twice_area) / steepness, 1) : 0;
    for (size_t k = 0; k < 3; k++) {
        piece->points[indices[k]] =
            round_to_floats(kiln_add2(piece->points[indices[k]], kiln_scale2(gradients[k], step)));
    }
}

void kiln_piece_untangle(ChartPiece *piece) {
    bool moved = true;
    for (uint32_t sweep = 0; moved && sweep < UNTANGLING_SWEEPS; sweep++) {
        moved = false;
        for (uint32_t triangle = 0; triangle < piece->triangle_count; triangle++) {
            const Flat flat = measure(piece, triangle);
            if (!is_sound(piece, triangle, flat)) {
                inflate(piece, triangle, flat);
                moved = true;
            }
        }
    }
}

void kiln_piece_inset_edge(ChartPiece *piece, uint32_t edge) {
    assert(piece->twins[edge] == KILN_NONE);
    Vec2 *start = &piece->points[piece->indices[edge]];
    Vec2 *end = &piece->points[piece->indices[kiln_next_corner(edge)]];
    const double distance = 16 * HAIR * sqrt(kiln_square2(*start) + kiln_square2(*end) + piece->area);
    const Vec2 step = kiln_scale2(kiln_left_of(kiln_direction2(kiln_sub2(*end, *start))), distance);
    *start = round_to_floats(kiln_add2(*start, step));
    *end = round_to_floats(kiln_add2(*end, step));
}
