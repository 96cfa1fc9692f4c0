// A shape from the caller's own triangles.
#include "author/shapes/making.h"

static bool add_vertices(kiln_shape *shape, const kiln_vec3 *positions, const kiln_vec3 *normals, const kiln_vec2 *uvs,
                         size_t count) {
    for (size_t v = 0; v < count; v++) {
        ShapeVertex vertex = {kiln_vec3_of(positions[v]), normals ? kiln_vec3_of(normals[v]) : (Vec3){0, 0, 1},
                              uvs ? uvs[v] : (kiln_vec2){0, 0}};
        if (!kiln_is_point(vertex.position) || !kiln_is_measure(vertex.uv.x) || !kiln_is_measure(vertex.uv.y)) {
            return kiln_shape_refuse(shape, "a mesh's vertex at index %zu is not finite", v);
        }
        if (!kiln_is_length(kiln_length(vertex.normal))) {
            return kiln_shape_refuse(shape, "a mesh's normal at index %zu is zero or not finite", v);
        }
        vertex.normal = kiln_normalize(vertex.normal);
        kiln_shape_add_vertex(shape, &vertex);
    }
    return true;
}

static bool add_triangles(kiln_shape *shape, const uint32_t *indices, size_t count) {
    for (uint32_t t = 0; t < count; t++) {
        uint32_t corners[3];
        for (uint32_t c = 0; c < 3; c++) {
            corners[c] = indices ? indices[t * 3 + c] : t * 3 + c;
            if (corners[c] >= shape->vertex_count) {
                return kiln_shape_refuse(shape, "triangle %u of a mesh has a corner beyond its %u vertices", t + 1,
                                         shape->vertex_count);
            }
        }
        kiln_shape_add_triangle(shape, corners[0], corners[1], corners[2]);
    }
    return true;
}

// Each triangle is mapped in its own plane, so those that share one join up.
static void make_uvs(kiln_shape *shape) {
    kiln_shape mapped = {0};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *indices = shape->indices + t * 3;
        const Vec3 normal = kiln_normalize(kiln_triangle_normal(shape->positions, indices));
        ShapeVertex face[3];
        for (size_t c = 0; c < 3; c++) {
            const Vec3 position = kiln_shape_position(shape, indices[c]);
            face[c] = (ShapeVertex){position, kiln_vec3_load(shape->normals + (size_t)indices[c] * 3),
                                    kiln_plane_uv(normal, position)};
        }
        kiln_shape_add_face(&mapped, face, 3);
    }
    kiln_shape_replace(shape, &mapped);
}

kiln_shape *kiln_shape_mesh(const kiln_vec3 *positions, const kiln_vec3 *normals, const kiln_vec2 *uvs,
                            size_t vertex_count, const uint32_t *indices, size_t index_count) {
    kiln_shape *shape = kiln_shape_empty();
    const size_t corner_count = indices ? index_count : vertex_count;
    if (!positions || corner_count == 0 || corner_count % 3 != 0) {
        kiln_shape_refuse(shape, "a mesh needs positions, and 3 corners for each triangle");
    } else if (kiln_shape_reserve(shape, vertex_count, corner_count / 3) &&
               add_vertices(shape, positions, normals, uvs, vertex_count) &&
               add_triangles(shape, indices, corner_count / 3)) {
        if (!uvs) {
            make_uvs(shape);
        }
        if (!normals) {
            kiln_shape_crease(shape, KILN_DEFAULT_CREASE);
        }
    }
    return kiln_shape_finish(shape);
}
