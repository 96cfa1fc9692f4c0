// Finds where the open borders of placed meshes run along each other.
#pragma once

#include "base/pool.h"
#include "mesh/box_tree.h"

#include <stdatomic.h>

// The open edges of one mesh.
typedef struct Border {
    const Vec3 *ends; // two for each edge
    uint32_t count;
    double size;        // the longest side of the mesh, by which its positions are rounded
    atomic_bool *meets; // for each edge; NULL if nobody asks
} Border;

typedef struct BorderInstance {
    Matrix world;
    uint32_t border;
    uint32_t unused; // instances are compared by their bytes
} BorderInstance;

// Sets `meets` for each edge that, in any instance, runs along an edge of another. False when memory runs out.
bool kiln_mark_meeting_edges(Pool *pool, const Border *borders, uint32_t border_count, const BorderInstance *instances,
                             uint32_t instance_count);
