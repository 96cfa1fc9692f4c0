// Two bodies touch if no axis separates some pair of their triangles, or if one encloses a point of the other.
#include "author/parts/contact.h"

#include "author/shapes/making.h"

typedef struct Triangle {
    Vec3 corners[3];
} Triangle;

static Triangle triangle_of(const Body *body, size_t index) {
    Triangle triangle;
    for (size_t c = 0; c < 3; c++) {
        triangle.corners[c] =
            kiln_transform_point(body->world, kiln_shape_position(body->shape, body->shape->indices[index * 3 + c]));
    }
    return triangle;
}

static Box box_of(const Triangle *triangle) {
    Box box = KILN_EMPTY_BOX;
    for (size_t c = 0; c < 3; c++) {
        kiln_box_include(&box, triangle->corners[c]);
    }
    return box;
}

static Vec3 edge_of(const Triangle *triangle, size_t from) {
    return kiln_sub(triangle->corners[(from + 1) % 3], triangle->corners[from]);
}

static bool index_triangles(Body *body) {
    if (!body->triangles.nodes) {
        const uint32_t count = body->shape->triangle_count;
        Box *boxes = KILN_ALLOC(&body->arena, Box, count);
        for (uint32_t t = 0; boxes && t < count; t++) {
            const Triangle triangle = triangle_of(body, t);
            boxes[t] = box_of(&triangle);
        }
        body->triangles = kiln_box_tree_create(boxes, count, &body->arena);
    }
    return !body->arena.failed;
}

static bool separates(Vec3 axis, const Triangle *a, const Triangle *b) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < 9; i++) {
        const double apart = kiln_dot(axis, kiln_sub(a->corners[i / 3], b->corners[i % 3]));
        low = KILN_MIN(low, apart);
        high = KILN_MAX(high, apart);
    }
    return KILN_MAX(low, -high) > KILN_CONTACT_GAP * kiln_length(axis);
}

// By separating axes. Near sharp corners they allow a little more than the gap, and never less.
static bool triangles_touch(const Triangle *a, const Triangle *b) {
    const Vec3 normals[] = {kiln_cross(edge_of(a, 0), edge_of(a, 1)), kiln_cross(edge_of(b, 0), edge_of(b, 1))};
    bool is_apart = separates(normals[0], a, b) || separates(normals[1], a, b);
    for (size_t i = 0; !is_apart && i < 9; i++) {
        is_apart = separates(kiln_cross(edge_of(a, i / 3), edge_of(b, i % 3)), a, b);
    }
    for (size_t i = 0; !is_apart && i < 3; i++) {
        is_apart = separates(kiln_cross(normals[0], edge_of(a, i)), a, b) ||
                   separates(kiln_cross(normals[1], edge_of(b, i)), a, b);
    }
    return !is_apart;
}

static bool surfaces_touch(const Body *small, const Body *large) {
    for (uint32_t t = 0; t < small->shape->triangle_count; t++) {
        const Triangle own = triangle_of(small, t);
        const Box box = box_of(&own);
        BoxSearch search = {&large->triangles, kiln_box_grown(&box, KILN_CONTACT_GAP), 0};
        for (uint32_t found; (found = kiln_box_tree_next(&search)) != KILN_NONE;) {
            const Triangle other = triangle_of(large, found);
            if (triangles_touch(&own, &other)) {
                return true;
            }
        }
    }
    return false;
}

// Whether a line through the point leaves the body more often than it enters, in both directions. Counting by facing
// copes with merged shapes that overlap, and leaves the air in a hollow outside.
static bool is_enclosed_along(const Body *body, Vec3 point, Vec3 axis) {
    const Vec3 reach = kiln_scale(axis, kiln_box_longest_side(&body->box));
    BoxSearch search = {&body->triangles, {kiln_sub(point, reach), kiln_add(point, reach)}, 0};
    int exits[2] = {0, 0};
    for (uint32_t found; (found = kiln_box_tree_next(&search)) != KILN_NONE;) {
        const Triangle triangle = triangle_of(body, found);
        const Vec3 normal = kiln_cross(edge_of(&triangle, 0), edge_of(&triangle, 1));
        const double facing = kiln_dot(normal, axis);
        bool is_hit = true;
        for (size_t c = 0; c < 3; c++) {
            is_hit &=
                facing * kiln_dot(axis, kiln_cross(edge_of(&triangle, c), kiln_sub(point, triangle.corners[c]))) > 0;
        }
        const double behind = kiln_dot(normal, kiln_sub(triangle.corners[0], point));
        exits[behind * facing > 0] += is_hit ? (behind > 0 ? 1 : -1) : 0;
    }
    return exits[0] > 0 && exits[1] > 0;
}

// Every triangle is tried, as a merged shape may have only one of its pieces inside. Any axis will do, so that a tube
// with open ends encloses too.
static bool encloses_some(const Body *outer, const Body *inner) {
    // Keeps the lines off the edges of models that are laid out in round numbers.
    const Vec3 nudge = {1.31e-5, 2.17e-5, 3.73e-5};
    BoxSearch search = {&inner->triangles, outer->box, 0};
    for (uint32_t found; (found = kiln_box_tree_next(&search)) != KILN_NONE;) {
        const Vec3 point = kiln_add(triangle_of(inner, found).corners[0], nudge);
        if (kiln_boxes_meet(&outer->box, &(Box){point, point}) &&
            (is_enclosed_along(outer, point, (Vec3){1, 0, 0}) || is_enclosed_along(outer, point, (Vec3){0, 1, 0}) ||
             is_enclosed_along(outer, point, (Vec3){0, 0, 1}))) {
            return true;
        }
    }
    return false;
}

bool kiln_bodies_touch(Body *a, Body *b) {
    // A tie goes to the first, which the caller holds against many.
    Body *large = a->shape->triangle_count >= b->shape->triangle_count ? a : b;
    Body *small = large == a ? b : a;
    return index_triangles(large) &&
           (surfaces_touch(small, large) || (index_triangles(small) && (encloses_some(a, b) || encloses_some(b, a))));
}
