// A list of triangles, as three indices each.
#pragma once

#include "base/arena.h"

typedef struct Triangles {
    uint32_t *indices;
    uint32_t count;
} Triangles;

double kiln_triangles_area(const float *positions, Triangles triangles);
