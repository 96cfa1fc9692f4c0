// What the simplifier weighs besides position: normals, UVs, colours, and where vertices go in poses and morphs.
#pragma once

#include "bake/lod/surface.h"

typedef struct ErrorMetric {
    SimplifyMesh mesh;
    float weights[KILN_MAX_SIMPLIFY_ATTRIBUTES];
    // Poses count a vertex's distance from the surface once more, so the simplifier's error is this many times too
    // large.
    double overcount;
} ErrorMetric;

typedef struct Deformation {
    const Poses *poses; // NULL without a skin
    bool morphs;
} Deformation;

// False when memory runs out.
bool kiln_metric_build(const LodSurface *surface, Deformation deformation, Arena *arena, ErrorMetric *metric);
