// A shape's memory, and what can be asked of it.
#include "author/shapes/making.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRIANGLES = 20000000,
    MAX_VERTICES = 3 * MAX_TRIANGLES,
};

static void release(kiln_shape *shape) {
    kiln_heap_free(shape->positions);
    kiln_heap_free(shape->normals);
    kiln_heap_free(shape->uvs);
    kiln_heap_free(shape->colors);
    kiln_heap_free(shape->is_card);
    kiln_heap_free(shape->indices);
    *shape = (kiln_shape){.failure = shape->failure};
}

kiln_shape *kiln_shape_empty(void) {
    return kiln_heap_zeroed(1, sizeof(kiln_shape));
}

void kiln_shape_destroy(kiln_shape *shape) {
    if (shape) {
        release(shape);
        kiln_heap_free(shape);
    }
}

void kiln_shape_replace(kiln_shape *shape, kiln_shape *other) {
    release(shape);
    *shape = *other;
    *other = (kiln_shape){0};
}

bool kiln_shape_refuse(kiln_shape *shape, const char *format, ...) {
    if (kiln_shape_is_sound(shape)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(shape->failure.cause, sizeof shape->failure.cause, format, arguments);
        va_end(arguments);
        release(shape);
    }
    return false;
}

bool kiln_shape_refuse_memory(kiln_shape *shape) {
    if (kiln_shape_is_sound(shape)) {
        kiln_fail_memory(&shape->failure);
        release(shape);
    }
    return false;
}

static bool grow_floats(float **array, size_t count) {
    float *grown = kiln_heap_realloc(*array, count * sizeof *grown);
    *array = grown ? grown : *array;
    return grown != NULL;
}

static bool grow_vertices(kiln_shape *shape, size_t needed) {
    const size_t old = shape->vertex_capacity;
    const size_t capacity = KILN_MAX(needed, old + old / 2);
    if (!grow_floats(&shape->positions, capacity * 3) || !grow_floats(&shape->normals, capacity * 3) ||
        !grow_floats(&shape->uvs, capacity * 2) || !grow_floats(&shape->colors, capacity * 4)) {
        return false;
    }
    bool *is_card = kiln_heap_realloc(shape->is_card, capacity * sizeof *is_card);
    if (is_card) {
        memset(is_card + old, 0, (capacity - old) * sizeof *is_card);
        shape->is_card = is_card;
        shape->vertex_capacity = (uint32_t)capacity;
    }
    return is_card != NULL;
}

static bool grow_triangles(kiln_shape *shape, size_t needed) {
    const size_t capacity = KILN_MAX(needed, (size_t)shape->triangle_capacity * 3 / 2);
    uint32_t *indices = kiln_heap_realloc(shape->indices, capacity * 3 * sizeof *indices);
    if (indices) {
        shape->indices = indices;
        shape->triangle_capacity = (uint32_t)capacity;
    }
    return indices != NULL;
}

bool kiln_shape_reserve(kiln_shape *shape, size_t vertices, size_t triangles) {
    if (!kiln_shape_is_sound(shape)) {
        return false;
    }
    if (vertices > MAX_VERTICES - shape->vertex_count || triangles > MAX_TRIANGLES - shape->triangle_count) {
        return kiln_shape_refuse(shape, "a shape can have at most %d triangles and %d vertices", MAX_TRIANGLES,
                                 MAX_VERTICES);
    }
    vertices += shape->vertex_count;
    triangles += shape->triangle_count;
    return ((vertices <= shape->vertex_capacity || grow_vertices(shape, vertices)) &&
            (triangles <= shape->triangle_capacity || grow_triangles(shape, triangles))) ||
           kiln_shape_refuse_memory(shape);
}

size_t kiln_shape_bytes(const kiln_shape *shape) {
    return shape ? sizeof *shape + shape->vertex_capacity * (12 * sizeof(float) + sizeof(bool)) +
                       shape->triangle_capacity * (3 * sizeof(uint32_t))
                 : 0;
}

void kiln_shape_merge(kiln_shape *shape, const kiln_shape *other) {
    if (!kiln_shape_is_sound(other)) {
        if (!other || other->failure.out_of_memory) {
            kiln_shape_refuse_memory(shape);
        } else {
            kiln_shape_refuse(shape, "%s", other->failure.cause);
        }
        return;
    }
    // The two may be one shape.
    const size_t vertices = other->vertex_count;
    const size_t triangles = other->triangle_count;
    if (!vertices || !kiln_shape_reserve(shape, vertices, triangles)) {
        return;
    }
    const size_t first = shape->vertex_count;
    memcpy(shape->positions + first * 3, other->positions, vertices * 3 * sizeof(float));
    memcpy(shape->normals + first * 3, other->normals, vertices * 3 * sizeof(float));
    memcpy(shape->uvs + first * 2, other->uvs, vertices * 2 * sizeof(float));
    memcpy(shape->colors + first * 4, other->colors, vertices * 4 * sizeof(float));
    memcpy(shape->is_card + first, other->is_card, vertices * sizeof(bool));
    for (size_t c = 0; c < triangles * 3; c++) {
        shape->indices[(size_t)shape->triangle_count * 3 + c] = other->indices[c] + (uint32_t)first;
    }
    shape->vertex_count += (uint32_t)vertices;
    shape->triangle_count += (uint32_t)triangles;
}

kiln_shape *kiln_shape_copy(const kiln_shape *shape) {
    kiln_shape *copy = kiln_shape_empty();
    kiln_shape_merge(copy, shape);
    return copy;
}

const char *kiln_shape_fault(const kiln_shape *shape) {
    return !shape ? "there is not enough memory" : shape->failure.cause[0] ? shape->failure.cause : NULL;
}

size_t kiln_shape_vertex_count(const kiln_shape *shape) {
    return kiln_shape_is_sound(shape) ? shape->vertex_count : 0;
}

size_t kiln_shape_triangle_count(const kiln_shape *shape) {
    return kiln_shape_is_sound(shape) ? shape->triangle_count : 0;
}

const float *kiln_shape_positions(const kiln_shape *shape) {
    return shape ? shape->positions : NULL;
}

const float *kiln_shape_normals(const kiln_shape *shape) {
    return shape ? shape->normals : NULL;
}

const float *kiln_shape_uvs(const kiln_shape *shape) {
    return shape ? shape->uvs : NULL;
}

const float *kiln_shape_colors(const kiln_shape *shape) {
    return shape ? shape->colors : NULL;
}

const uint32_t *kiln_shape_indices(const kiln_shape *shape) {
    return shape ? shape->indices : NULL;
}

bool kiln_shape_bounds(const kiln_shape *shape, kiln_vec3 *low, kiln_vec3 *high) {
    if (!kiln_shape_vertex_count(shape)) {
        return false;
    }
    Box box = KILN_EMPTY_BOX;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        kiln_box_include(&box, kiln_shape_position(shape, v));
    }
    if (low) {
        *low = (kiln_vec3){box.low.x, box.low.y, box.low.z};
    }
    if (high) {
        *high = (kiln_vec3){box.high.x, box.high.y, box.high.z};
    }
    return true;
}
