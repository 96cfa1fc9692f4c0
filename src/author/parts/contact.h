// Whether two placed shapes touch.
#pragma once

#include "author/parts/box_tree.h"
#include "author/shapes/shape.h"

// In metres. Surfaces this close count as touching.
#define KILN_CONTACT_GAP 0.01

typedef struct Body {
    const kiln_shape *shape;
    const Matrix *world;
    Box box;
    PartTree triangles; // made when first needed
    Arena arena;        // holds that; failed if it could not be made
} Body;

// True if their surfaces meet, or some of one is inside the other. Check both arenas afterwards.
bool kiln_bodies_touch(Body *a, Body *b);
