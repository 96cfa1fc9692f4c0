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
    uint32_t *corners;
    uint32_t vertex_count;
    uint32_t triangle_count;
    uint32_t vertex_capacity;
    uint32_t triangle_capacity;
    Failure failure; // has a cause once the shape is faulty
};

// Makes room for this many more. False once the shape is faulty, which running out of memory makes it.
bool kiln_shape_reserve(kiln_shape *shape, size_t vertices, size_t triangles);
