// Finds the points of a mesh that lie inside another of its parts.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

typedef struct EnclosingMesh {
    const float *positions;
    uint32_t point_count;
    const uint32_t *point_of; // for each index, the first vertex at the same position; below `point_count`
    const uint32_t *indices;
    uint32_t triangle_count;
    const bool *is_clear; // for each point, whether its part fails to hide what is inside; may be NULL
    double room_size;     // a part at least this large along every axis may be entered, and so hides nothing
} EnclosingMesh;

// For each point, whether it and its neighbours lie well inside a closed part other than its own. NULL when none does.
// Check the arena afterwards.
bool *kiln_find_enclosed(const EnclosingMesh *mesh, Arena *arena);
