// A polygon raised into a prism.
#include "author/shapes/polygon.h"

static void add_walls(kiln_shape *shape, const Polygon *polygon, double height) {
    double distance = 0;
    for (uint32_t i = 0; i < polygon->count; i++) {
        const kiln_vec2 a = polygon->points[i];
        const kiln_vec2 b = polygon->points[polygon->next[i]];
        const double further = distance + kiln_polygon_edge_length(polygon, i);
        const ShapeVertex corners[] = {{{a.x, a.y, 0}, .uv = {distance, 0}},
                                       {{b.x, b.y, 0}, .uv = {further, 0}},
                                       {{b.x, b.y, height}, .uv = {further, height}},
                                       {{a.x, a.y, height}, .uv = {distance, height}}};
        kiln_shape_add_face(shape, corners, 4);
        distance = polygon->next[i] < i ? 0 : further;
    }
    kiln_shape_crease(shape, KILN_DEFAULT_CREASE);
}

static void add_cap(kiln_shape *shape, const Polygon *polygon, double z, Arena *scratch) {
    Vec3 *positions = KILN_ALLOC(scratch, Vec3, polygon->count);
    if (!positions) {
        kiln_shape_refuse_memory(shape);
        return;
    }
    for (uint32_t i = 0; i < polygon->count; i++) {
        positions[i] = (Vec3){polygon->points[i].x, polygon->points[i].y, z};
    }
    kiln_polygon_add_cap(shape, polygon, positions, (Vec3){0, 0, z > 0 ? 1 : -1}, z == 0);
}

kiln_shape *kiln_shape_extrude(const kiln_vec2 *points, const size_t *ring_sizes, size_t ring_count, double height) {
    kiln_shape *shape = kiln_shape_empty();
    Arena scratch = {0};
    Polygon polygon;
    if (!kiln_is_length(height)) {
        kiln_shape_refuse(shape, "an extrusion's height must be finite and above 0");
    } else if (kiln_polygon_create(shape, points, ring_sizes, ring_count, &scratch, &polygon)) {
        add_walls(shape, &polygon, height);
        add_cap(shape, &polygon, 0, &scratch);
        add_cap(shape, &polygon, height, &scratch);
    }
    kiln_arena_free(&scratch);
    return kiln_shape_finish(shape);
}
