// Measures a shape through its public arrays.
#pragma once

#include "support/test.h"

#include <kiln/shapes.h>

typedef struct Measures {
    double volume; // negative if the faces point inwards
    double area;
    double uv_area;    // negative if the UVs are mirrored
    double stretch;    // the worst difference between an edge's length and its length in UVs, as a fraction
    double min_cosine; // between a corner's normal and its face's
    size_t triangles;
    bool is_closed; // each edge has one twin that runs the other way
} Measures;

// Requires a sound shape, with unit normals and no degenerate triangle. Destroys it.
Measures measure(kiln_shape *shape);

#define ASSERT_NEAR(value, expected) assert_float_equal((float)((value) / (expected)), 1, 1e-4F)
