// As-rigid-as-possible flattening: Liu, Zhang, Xu, Gotsman and Gortler, "A Local/Global Approach to Mesh
// Parameterization" (2008). Each triangle picks the rotation nearest to how it lies, and one linear solve finds the
// points that agree best with all of them. The matrix is the same in every round.
#include "atlas/chart/piece.h"
#include "atlas/chart/skyline.h"

#include <assert.h>

static const uint32_t ROUNDS = 3;
static const double MAX_WORK_PER_POINT = 30000;
static const double MIN_ASPECT = 1e-3; // thinner triangles are thickened, or their weights would swamp the rest

typedef struct Springs {
    Vec2 pulls[3]; // for each corner, the sum of its two edges at rest, times their cotangent weights
    uint32_t rows[3];
} Springs;

static PieceShape thicken(PieceShape shape) {
    const double far_side = kiln_square2((Vec2){shape.apex.x - shape.base, shape.apex.y});
    const double longest_squared = KILN_MAX(KILN_MAX(shape.base * shape.base, kiln_square2(shape.apex)), far_side);
    if (shape.base * shape.apex.y > MIN_ASPECT * longest_squared) {
        return shape;
    }
    const double extra = MIN_ASPECT * MIN_ASPECT * sqrt(longest_squared);
    const double base = shape.base + extra;
    const double near = sqrt(kiln_square2(shape.apex)) + extra;
    const double far = sqrt(far_side) + extra;
    const double along = (base + (near - far) * (near + far) / base) / 2;
    return (PieceShape){base, {along, sqrt(KILN_MAX((near - along) * (near + along), extra * extra))}};
}

static void add_triangle(const ChartPiece *piece, size_t triangle, const Skyline *skyline, Springs *springs) {
    const PieceShape shape = thicken(piece->shapes[triangle]);
    const Vec2 opposites[3] = {{shape.apex.x - shape.base, shape.apex.y}, kiln_scale2(shape.apex, -1), {shape.base, 0}};
    const double inverse_area = 1 / (shape.base * shape.apex.y);
    for (size_t k = 0; k < 3; k++) {
        springs->rows[k] = skyline->row_of[piece->indices[triangle * 3 + k]];
        springs->pulls[k] = kiln_left_of(opposites[k]);
        for (size_t j = 0; j <= k; j++) {
            *kiln_skyline_entry(skyline, springs->rows[k], springs->rows[j]) +=
                kiln_dot2(opposites[k], opposites[j]) * inverse_area;
        }
    }
}

static inline void pull(const Springs *springs, Vec2 a, Vec2 b, Vec2 c, Vec2 *sides) {
    const Vec2 base = kiln_sub2(b, a);
    const Vec2 side = kiln_sub2(c, a);
    const Vec2 rotation =
        kiln_direction2((Vec2){kiln_dot2(springs->pulls[1], base) + kiln_dot2(springs->pulls[2], side),
                               kiln_cross2(springs->pulls[1], base) + kiln_cross2(springs->pulls[2], side)});
    for (size_t k = 0; k < 3; k++) {
        sides[springs->rows[k]] = kiln_add2(sides[springs->rows[k]], kiln_rotate2(rotation, springs->pulls[k]));
    }
}

// `points` is by row; without it, the triangles lie as in the draft.
static void run_round(const Draft *draft, const ChartPiece *piece, const Springs *springs, const Vec2 *points,
                      Vec2 *sides) {
    for (uint32_t row = 0; row < piece->point_count; row++) {
        sides[row] = (Vec2){0};
    }
    for (uint32_t i = 0; i < piece->triangle_count; i++) {
        const uint32_t *rows = springs[i].rows;
        const Vec2 *places = draft->places + (size_t)piece->triangles[i] * 3;
        if (points) {
            pull(&springs[i], points[rows[0]], points[rows[1]], points[rows[2]], sides);
        } else {
            pull(&springs[i], places[0], places[1], places[2], sides);
        }
    }
}

static void solve(const Draft *draft, ChartPiece *piece, Skyline *skyline, Arena *scratch) {
    skyline->values = KILN_ZEROED(scratch, double, kiln_skyline_value_count(skyline));
    Springs *springs = KILN_ALLOC(scratch, Springs, piece->triangle_count);
    Vec2 *buffers = KILN_ALLOC(scratch, Vec2, (size_t)piece->point_count * 2);
    if (!skyline->values || !springs || !buffers) {
        return;
    }
    for (uint32_t triangle = 0; triangle < piece->triangle_count; triangle++) {
        add_triangle(piece, triangle, skyline, &springs[triangle]);
    }
    *kiln_skyline_entry(skyline, 0, 0) += 1; // holds the piece in place
    if (!kiln_skyline_factorize(skyline)) {
        return;
    }
    const Vec2 *points = NULL;
    for (size_t round = 0; round < ROUNDS; round++) {
        Vec2 *sides = buffers + round % 2 * piece->point_count;
        run_round(draft, piece, springs, points, sides);
        kiln_skyline_solve(skyline, sides);
        points = sides;
    }
    for (uint32_t point = 0; point < piece->point_count; point++) {
        piece->points[point] = points[skyline->row_of[point]];
    }
}

bool kiln_piece_relax(const Draft *draft, ChartPiece *piece) {
    assert(piece->triangle_count > 0 && piece->point_count <= piece->triangle_count * 3);
    Arena scratch = {0};
    Skyline skyline;
    if (kiln_skyline_plan(piece->indices, piece->triangle_count * 3, piece->point_count, &scratch, &skyline) &&
        skyline.work < MAX_WORK_PER_POINT * piece->point_count) {
        solve(draft, piece, &skyline, &scratch);
    }
    const bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}
