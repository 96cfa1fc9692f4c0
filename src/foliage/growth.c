// The cards that thinning keeps grow to cover the area of those that it drops: Cook, Halstead, Planck and Ryu,
// "Stochastic Simplification of Aggregate Detail" (2007). A card's long axis is its first principal component.
#include "foliage/growth.h"

#include <assert.h>

// A card no narrower than this, as its length over its width, grows evenly.
static const double BROAD = 1.5;
// One that is longer than this fraction of its crown is a frond or a bough, and grows in width alone.
static const double LONGEST_FRACTION = 0.4;

static const Vec3 AXES[KILN_CROWN_HULL_AXES] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                                {1, 0, 1},  {1, 0, -1}, {0, 1, 1},  {0, 1, -1}, {1, 1, 1},
                                                {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

static const Box EVERYWHERE = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};

static Vec3 corner_of(const float *positions, Triangles triangles, size_t corner) {
    return kiln_vec3_load(positions + (size_t)triangles.indices[corner] * 3);
}

CrownHull kiln_crown_hull_empty(void) {
    CrownHull hull;
    for (size_t a = 0; a < KILN_CROWN_HULL_AXES; a++) {
        hull.low[a] = INFINITY;
        hull.high[a] = -INFINITY;
    }
    return hull;
}

static void include_point(CrownHull *hull, Vec3 point) {
    for (size_t a = 0; a < KILN_CROWN_HULL_AXES; a++) {
        const double along = kiln_dot(point, AXES[a]);
        hull->low[a] = KILN_MIN(along, hull->low[a]);
        hull->high[a] = KILN_MAX(along, hull->high[a]);
    }
}

void kiln_crown_hull_include(CrownHull *hull, const float *positions, Triangles triangles) {
    for (size_t i = 0; i < (size_t)triangles.count * 3; i++) {
        include_point(hull, corner_of(positions, triangles, i));
    }
}

void kiln_crown_hull_widen(CrownHull *hull, double margin) {
    for (size_t a = 0; a < KILN_CROWN_HULL_AXES; a++) {
        const double step = a < 3 ? margin : 2 * margin * kiln_length(AXES[a]);
        hull->low[a] -= step;
        hull->high[a] += step;
    }
}

Box kiln_crown_hull_box(const CrownHull *hull) {
    return (Box){{hull->low[0], hull->low[1], hull->low[2]}, {hull->high[0], hull->high[1], hull->high[2]}};
}

static void add_square(Symmetric *sum, Vec3 v, double weight) {
    sum->rows[0] = kiln_add(sum->rows[0], kiln_scale(v, v.x * weight));
    sum->rows[1] = kiln_add(sum->rows[1], kiln_scale(v, v.y * weight));
    sum->rows[2] = kiln_add(sum->rows[2], kiln_scale(v, v.z * weight));
}

// factor * matrix + diagonal * identity
static Symmetric blend(const Symmetric *matrix, double factor, double diagonal) {
    Symmetric result;
    for (size_t r = 0; r < 3; r++) {
        result.rows[r] = kiln_add(kiln_scale(matrix->rows[r], factor), kiln_scale(AXES[r], diagonal));
    }
    return result;
}

// The direction in which the surface spreads most. A square has none, and takes the one nearest to the root.
static Vec3 long_axis(const float *positions, Triangles card, Vec3 root, Vec3 *centre) {
    const Vec3 origin = corner_of(positions, card, 0);
    Symmetric spread = {0};
    Vec3 moment = {0};
    double total = 0;
    for (size_t t = 0; t < card.count; t++) {
        const double area = kiln_length(kiln_triangle_normal(positions, card.indices + t * 3));
        Vec3 sum = {0};
        for (size_t c = 0; c < 3; c++) {
            const Vec3 point = kiln_sub(corner_of(positions, card, t * 3 + c), origin);
            add_square(&spread, point, area / 12);
            sum = kiln_add(sum, point);
        }
        add_square(&spread, sum, area / 12);
        moment = kiln_add(moment, kiln_scale(sum, area / 3));
        total += area;
    }
    add_square(&spread, moment, -1 / total);
    *centre = kiln_add(origin, kiln_scale(moment, 1 / total));
    // The nudge keeps the start from being square to the answer.
    Vec3 axis = kiln_add(kiln_normalize(kiln_sub(*centre, root)), (Vec3){0.011, 0.017, 0.007});
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 4; j++) {
            axis = kiln_scale(kiln_symmetric_apply(&spread, axis), 1 / total);
        }
        axis = kiln_normalize(axis);
    }
    return axis;
}

// One direction for a flat or arched card, and both that are square to the axis for crossed ones.
static Symmetric find_across(const float *positions, Triangles card, Vec3 axis) {
    Symmetric sum = {0};
    for (size_t t = 0; t < card.count; t++) {
        const Vec3 side = kiln_cross(kiln_triangle_normal(positions, card.indices + t * 3), axis);
        add_square(&sum, kiln_normalize(side), kiln_length(side));
    }
    const double trace = sum.rows[0].x + sum.rows[1].y + sum.rows[2].z;
    const double squares =
        kiln_dot(sum.rows[0], sum.rows[0]) + kiln_dot(sum.rows[1], sum.rows[1]) + kiln_dot(sum.rows[2], sum.rows[2]);
    const double largest_eigenvalue = (trace + sqrt(KILN_MAX(2 * squares - trace * trace, 0))) / 2;
    const Symmetric unit = blend(&sum, largest_eigenvalue > 0 ? 1 / largest_eigenvalue : 0, 0);
    // Squaring keeps the twist of a single sheet from counting as a second one.
    return (Symmetric){{kiln_symmetric_apply(&unit, unit.rows[0]), kiln_symmetric_apply(&unit, unit.rows[1]),
                        kiln_symmetric_apply(&unit, unit.rows[2])}};
}

CardShape kiln_card_shape(const float *positions, Triangles card, Vec3 root) {
    assert(card.count > 0);
    Vec3 centre;
    const Vec3 axis = long_axis(positions, card, root, &centre);
    CardShape shape = {.across = find_across(positions, card, axis), .area = kiln_triangles_area(positions, card)};
    double low = 0;
    double high = 0;
    for (size_t i = 0; i < (size_t)card.count * 3; i++) {
        const Vec3 point = kiln_sub(corner_of(positions, card, i), centre);
        const double width = 2 * kiln_length(kiln_symmetric_apply(&shape.across, point));
        low = KILN_MIN(kiln_dot(point, axis), low);
        high = KILN_MAX(kiln_dot(point, axis), high);
        shape.width = KILN_MAX(width, shape.width);
    }
    const double to_root = kiln_dot(kiln_sub(root, centre), axis);
    shape.stem = kiln_add(centre, kiln_scale(axis, KILN_MAX(KILN_MIN(to_root, high), low)));
    shape.length = high - low;
    return shape;
}

static double lengthening(const CardShape *shape, double factor, double crown_size) {
    const double widening = shape->width > 0 ? KILN_MAX(shape->length / shape->width / BROAD, 1) : 1;
    const double room = shape->length > 0 ? LONGEST_FRACTION * crown_size / shape->length : 1;
    return KILN_MAX(KILN_MIN(sqrt(factor / widening), room), 1);
}

Growth kiln_card_grow_freely(const CardShape *shape, double factor, double crown_size) {
    const double lengthwise = lengthening(shape, factor, crown_size);
    const Symmetric stretch = blend(&shape->across, factor / lengthwise - lengthwise, lengthwise);
    return (Growth){stretch, kiln_sub(shape->stem, kiln_symmetric_apply(&stretch, shape->stem)), &EVERYWHERE};
}

// Slides the card in. Returns whether it then fits, and has not gone far from its stem.
static bool slide_inside(const CrownHull *card, const CrownHull *hull, double length, double longest_slide,
                         Vec3 *offset) {
    Vec3 slide = {0};
    double worst = INFINITY;
    for (int round = 0; round < 4 && worst > 0; round++) {
        worst = 0;
        for (size_t a = KILN_CROWN_HULL_AXES; a-- > 0;) {
            const double along = kiln_dot(slide, AXES[a]);
            const double over = KILN_MAX(card->high[a] + along - hull->high[a], 0);
            const double under = KILN_MAX(hull->low[a] - card->low[a] - along, 0);
            slide = kiln_add(slide, kiln_scale(AXES[a], (under - over) / kiln_dot(AXES[a], AXES[a])));
            worst = KILN_MAX(worst, KILN_MAX(over, under));
        }
    }
    *offset = kiln_add(*offset, slide);
    return worst <= 0.03 * length && kiln_length(slide) <= longest_slide;
}

Growth kiln_card_grow(const float *positions, Triangles card, const CardShape *shape, double factor,
                      const CrownHull *hull, const Box *bounds) {
    const double crown_size = kiln_box_longest_side(bounds);
    while (factor > 1.001) {
        Growth growth = kiln_card_grow_freely(shape, factor, crown_size);
        growth.bounds = bounds;
        CrownHull grown = kiln_crown_hull_empty();
        for (size_t i = 0; i < (size_t)card.count * 3; i++) {
            include_point(
                &grown, kiln_add(kiln_symmetric_apply(&growth.stretch, corner_of(positions, card, i)), growth.offset));
        }
        const double added_length = (lengthening(shape, factor, crown_size) - 1) * shape->length;
        if (slide_inside(&grown, hull, shape->length, added_length + 0.1 * shape->length, &growth.offset)) {
            return growth;
        }
        factor *= 0.85;
    }
    return (Growth){blend(&shape->across, 0, 1), .bounds = bounds};
}

Growth kiln_growth_transform(const Growth *growth, const Matrix *transform) {
    if (kiln_growth_is_none(growth)) {
        return (Growth){growth->stretch, .bounds = &EVERYWHERE};
    }
    const Matrix back = kiln_matrix_invert(transform);
    Vec3 columns[4];
    for (size_t c = 0; c < 4; c++) {
        const Vec3 grown = kiln_symmetric_apply(&growth->stretch, kiln_matrix_column(&back, c));
        columns[c] = c < 3 ? kiln_transform_direction(transform, grown)
                           : kiln_transform_point(transform, kiln_add(grown, growth->offset));
    }
    return (Growth){{{{columns[0].x, columns[1].x, columns[2].x},
                      {columns[0].y, columns[1].y, columns[2].y},
                      {columns[0].z, columns[1].z, columns[2].z}}},
                    columns[3],
                    &EVERYWHERE};
}

Vec3 kiln_grow_point(const Growth *growth, Vec3 point) {
    const Vec3 p = kiln_add(kiln_symmetric_apply(&growth->stretch, point), growth->offset);
    const Box *box = growth->bounds;
    return (Vec3){KILN_MIN(KILN_MAX(p.x, box->low.x), box->high.x), KILN_MIN(KILN_MAX(p.y, box->low.y), box->high.y),
                  KILN_MIN(KILN_MAX(p.z, box->low.z), box->high.z)};
}
