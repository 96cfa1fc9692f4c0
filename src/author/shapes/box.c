// Boxes and cards.
#include "author/shapes/making.h"

typedef struct Bevelled {
    kiln_shape *shape;
    double half[3];
    double bevel;
} Bevelled;

// The corner of the face across `axis` that lies in an octant, whose bits are the positive axes.
static Vec3 corner_of(const Bevelled *box, unsigned octant, unsigned axis) {
    double xyz[3];
    for (unsigned a = 0; a < 3; a++) {
        xyz[a] = (octant >> a & 1 ? 1 : -1) * (box->half[a] - (a == axis ? 0 : box->bevel));
    }
    return (Vec3){xyz[0], xyz[1], xyz[2]};
}

// The points run either way round. The face's UVs start from 0.
static void add_outward(kiln_shape *shape, const Vec3 *points, uint32_t count) {
    const Vec3 across = kiln_normalize(kiln_cross(kiln_sub(points[1], points[0]), kiln_sub(points[2], points[0])));
    const bool is_reversed = kiln_dot(across, points[0]) < 0;
    const Vec3 normal = kiln_scale(across, is_reversed ? -1 : 1);
    ShapeVertex corners[4];
    kiln_vec2 least = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 point = points[is_reversed ? count - 1 - i : i];
        corners[i] = (ShapeVertex){point, normal, kiln_plane_uv(normal, point)};
        least = (kiln_vec2){fmin(least.x, corners[i].uv.x), fmin(least.y, corners[i].uv.y)};
    }
    for (uint32_t i = 0; i < count; i++) {
        corners[i].uv = (kiln_vec2){corners[i].uv.x - least.x, corners[i].uv.y - least.y};
    }
    kiln_shape_add_face(shape, corners, count);
}

// The two faces across an axis, and the four bevels along it.
static void add_axis(const Bevelled *box, unsigned axis) {
    const unsigned second = (axis + 1) % 3;
    const unsigned third = (axis + 2) % 3;
    const unsigned own = 1U << axis;
    const unsigned round[] = {0, 1U << second, 1U << second | 1U << third, 1U << third};
    for (unsigned side = 0; side <= own; side += own) {
        Vec3 points[4];
        for (size_t i = 0; i < 4; i++) {
            points[i] = corner_of(box, side | round[i], axis);
        }
        add_outward(box->shape, points, 4);
    }
    for (size_t i = 0; box->bevel > 0 && i < 4; i++) {
        const Vec3 points[] = {corner_of(box, round[i], second), corner_of(box, round[i] | own, second),
                               corner_of(box, round[i] | own, third), corner_of(box, round[i], third)};
        add_outward(box->shape, points, 4);
    }
}

kiln_shape *kiln_shape_box(kiln_vec3 size, double bevel) {
    const Bevelled box = {kiln_shape_empty(), {size.x / 2, size.y / 2, size.z / 2}, bevel};
    if (!kiln_is_length(size.x) || !kiln_is_length(size.y) || !kiln_is_length(size.z)) {
        kiln_shape_refuse(box.shape, "a box's sides must be finite and above 0");
    } else if (!(bevel >= 0 && bevel * 2 <= fmin(size.x, fmin(size.y, size.z)))) {
        kiln_shape_refuse(box.shape, "a box's bevel must be from 0 to half its shortest side");
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        add_axis(&box, axis);
    }
    for (unsigned octant = 0; bevel > 0 && octant < 8; octant++) {
        const Vec3 points[] = {corner_of(&box, octant, 0), corner_of(&box, octant, 1), corner_of(&box, octant, 2)};
        add_outward(box.shape, points, 3);
    }
    return kiln_shape_finish(box.shape);
}

kiln_shape *kiln_shape_card(double width, double height) {
    kiln_shape *shape = kiln_shape_empty();
    if (!kiln_is_length(width) || !kiln_is_length(height)) {
        kiln_shape_refuse(shape, "a card's width and height must be finite and above 0");
    }
    const kiln_vec2 uvs[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    ShapeVertex corners[4];
    for (size_t i = 0; i < 4; i++) {
        corners[i] = (ShapeVertex){{0, (uvs[i].x - 0.5) * width, uvs[i].y * height}, {1, 0, 0}, uvs[i]};
    }
    kiln_shape_add_face(shape, corners, 4);
    for (size_t v = 0; v < kiln_shape_vertex_count(shape); v++) {
        shape->is_card[v] = true;
    }
    return kiln_shape_finish(shape);
}
