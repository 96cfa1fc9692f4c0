#include "author/shapes/making.h"

#include "base/buckets.h"
#include "mesh/weld.h"

#include <assert.h>
#include <string.h>

kiln_vec2 kiln_turn(double degrees) {
    const double within = fmod(degrees, 360);
    const double quarters = rint(within / 90);
    const double x = (within - quarters * 90) * (M_PI / 180);
    double cosine = 1;
    double sine = 1;
    for (int n = 18; n > 0; n -= 2) {
        cosine = 1 - cosine * x * x / (n * (n - 1));
        sine = 1 - sine * x * x / (n * (n + 1));
    }
    sine *= x;
    const kiln_vec2 turned[] = {{cosine, sine}, {-sine, cosine}, {-cosine, -sine}, {sine, -cosine}};
    return turned[((int)quarters + 4) % 4];
}

kiln_vec2 kiln_plane_uv(Vec3 normal, Vec3 point) {
    const bool is_floor = normal.x * normal.x + normal.y * normal.y < 1e-10;
    const Vec3 right = is_floor ? (Vec3){1, 0, 0} : kiln_normalize((Vec3){-normal.y, normal.x, 0});
    return (kiln_vec2){kiln_dot(point, right), kiln_dot(point, kiln_cross(normal, right))};
}

bool kiln_shape_admit(kiln_shape *shape, double triangles) {
    return triangles <= KILN_MAX_MADE_TRIANGLES
               ? kiln_shape_is_sound(shape)
               : kiln_shape_refuse(shape, "it would have more than %.0f triangles", KILN_MAX_MADE_TRIANGLES);
}

void kiln_shape_add_vertex(kiln_shape *shape, const ShapeVertex *vertex) {
    assert(shape->vertex_count < shape->vertex_capacity);
    const size_t v = shape->vertex_count++;
    kiln_vec3_store(shape->positions + v * 3, vertex->position);
    kiln_vec3_store(shape->normals + v * 3, vertex->normal);
    shape->uvs[v * 2] = (float)vertex->uv.x;
    shape->uvs[v * 2 + 1] = (float)vertex->uv.y;
    memcpy(shape->colors + v * 4, (const float[]){1, 1, 1, 1}, 4 * sizeof(float));
    shape->is_card[v] = false;
}

void kiln_shape_take_vertex(kiln_shape *shape, const kiln_shape *source, uint32_t vertex) {
    assert(shape->vertex_count < shape->vertex_capacity && vertex < source->vertex_count);
    const size_t v = shape->vertex_count++;
    memcpy(shape->positions + v * 3, source->positions + (size_t)vertex * 3, 3 * sizeof(float));
    memcpy(shape->normals + v * 3, source->normals + (size_t)vertex * 3, 3 * sizeof(float));
    memcpy(shape->uvs + v * 2, source->uvs + (size_t)vertex * 2, 2 * sizeof(float));
    memcpy(shape->colors + v * 4, source->colors + (size_t)vertex * 4, 4 * sizeof(float));
    shape->is_card[v] = source->is_card[vertex];
}

void kiln_shape_add_triangle(kiln_shape *shape, uint32_t a, uint32_t b, uint32_t c) {
    assert(a < shape->vertex_count && b < shape->vertex_count && c < shape->vertex_count);
    const uint32_t indices[] = {a, b, c};
    if (kiln_length(kiln_triangle_normal(shape->positions, indices)) > 0) {
        memcpy(shape->indices + (size_t)shape->triangle_count++ * 3, indices, sizeof indices);
    }
}

void kiln_shape_add_face(kiln_shape *shape, const ShapeVertex *corners, uint32_t count) {
    assert(count >= 3);
    if (!kiln_shape_reserve(shape, count, count - 2)) {
        return;
    }
    const uint32_t first = shape->vertex_count;
    for (uint32_t i = 0; i < count; i++) {
        kiln_shape_add_vertex(shape, &corners[i]);
    }
    for (uint32_t i = 2; i < count; i++) {
        kiln_shape_add_triangle(shape, first, first + i - 1, first + i);
    }
}

// Renumbers the indices, lists the old vertex behind each new one, and returns how many there are.
static uint32_t renumber(kiln_shape *shape, uint32_t *sources, Arena *scratch) {
    const VertexStream streams[] = {kiln_float_stream(shape->positions, 3), kiln_float_stream(shape->normals, 3),
                                    kiln_float_stream(shape->uvs, 2), kiln_float_stream(shape->colors, 4),
                                    kiln_byte_stream(shape->is_card, sizeof(bool))};
    const uint32_t *firsts = kiln_weld(streams, KILN_COUNT_OF(streams), shape->vertex_count, scratch);
    uint32_t *numbers = kiln_unset_indices(scratch, shape->vertex_count);
    uint32_t count = 0;
    for (size_t c = 0; !scratch->failed && c < (size_t)shape->triangle_count * 3; c++) {
        uint32_t *number = &numbers[firsts[shape->indices[c]]];
        if (*number == KILN_NONE) {
            sources[count] = shape->indices[c];
            *number = count++;
        }
        shape->indices[c] = *number;
    }
    return count;
}

void kiln_shape_weld(kiln_shape *shape) {
    if (!kiln_shape_is_sound(shape)) {
        return;
    }
    Arena scratch = {0};
    uint32_t *sources = KILN_ALLOC(&scratch, uint32_t, shape->vertex_count);
    const uint32_t count = sources ? renumber(shape, sources, &scratch) : 0;
    kiln_shape welded = {0};
    if (scratch.failed) {
        kiln_shape_refuse_memory(&welded);
    } else if (count && kiln_shape_reserve(&welded, count, shape->triangle_count)) {
        for (uint32_t v = 0; v < count; v++) {
            kiln_shape_take_vertex(&welded, shape, sources[v]);
        }
        welded.triangle_count = shape->triangle_count;
        memcpy(welded.indices, shape->indices, shape->triangle_count * (3 * sizeof(uint32_t)));
    }
    kiln_shape_replace(shape, &welded);
    kiln_arena_free(&scratch);
}

kiln_shape *kiln_shape_finish(kiln_shape *shape) {
    kiln_shape_weld(shape);
    if (!kiln_shape_triangle_count(shape)) {
        kiln_shape_refuse(shape, "none of its faces has any area");
    }
    return shape;
}
