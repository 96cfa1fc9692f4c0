// The places on a geometry at which light is measured: one for each position and normal that its triangles use.
#pragma once

#include "trace/model.h"

typedef struct Probe {
    float position[3];
    float normal[3]; // of unit length; from the triangles where the geometry has none
    float inward[3]; // the mean offset to the centres of its triangles
    float span;      // the mean distance to them
} Probe;

typedef struct Probes {
    Probe *items;
    uint32_t count;
    const uint32_t *of_vertex; // KILN_NONE for a vertex that is unused or left out
} Probes;

// Leaves out each vertex whose item in `known` is above zero; that may be NULL. Check the arena before use.
Probes kiln_probes_build(const Geometry *geometry, const float *known, Arena *arena);
