// What a public shape holds.
#pragma once

#include "base/common.h"

#include <kiln/shapes.h>

// The arrays are on the heap, and none is NULL unless there are no vertices.
struct kiln_shape {
    float *positions;
    float *normals;
    float *uvs; // in metres, with V up; for a card, over a unit square
    float *colors;
    bool *is_card; // for each vertex: transforms leave its UVs alone. New room starts false.
    uint32_t *indices;
    uint32_t vertex_count;
    uint32_t triangle_count;
    uint32_t vertex_capacity;
    uint32_t triangle_capacity;
    Failure failure; // has a cause once the shape is faulty
};

// Makes room for this many more. False once the shape is faulty, which running out of memory makes it.
bool kiln_shape_reserve(kiln_shape *shape, size_t vertices, size_t triangles);
// The memory that it holds; 0 for NULL.
size_t kiln_shape_bytes(const kiln_shape *shape);
// Empties it and makes it faulty, unless it is already. Returns false.
KILN_PRINTF(2, 3) bool kiln_shape_refuse(kiln_shape *shape, const char *format, ...);
bool kiln_shape_refuse_memory(kiln_shape *shape);

static inline bool kiln_shape_is_sound(const kiln_shape *shape) {
    return shape && !shape->failure.cause[0];
}
