// Fits a result's vertices to the original, as far as the limit allows.
#pragma once

#include "simplify/result.h"

typedef struct Moving {
    const CollapseMesh *mesh; // whose faces are the result's triangles
    const Tree *original;
    const uint32_t *original_wedges;
    const Result *result;
    float limit;
} Moving;

// Sets the positions, attributes and error, unless no fit is within the limit. Check the arena afterwards.
void kiln_move_vertices(const Moving *moving, Simplified *simplified, Arena *arena);
