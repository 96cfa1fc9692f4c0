// What the simplifier weighs besides position: normals, UVs, colours, and where vertices go in poses and morphs.
#pragma once

#include "bake/lod/surface.h"

typedef struct Measure {
    SimplifyMesh mesh;
    float weights[KILN_MAX_SIMPLIFY_ATTRIBUTES];
    // Poses count a vertex's distance from the surface once more, so the simplifier's error is this many times too
    // large.
    double overcount;
} Measure;

typedef struct Deformation {
    const Poses *poses; // NULL without a skin
    bool morphs;
} Deformation;

// False when memory runs out.
bool kiln_measure_build(const LodSurface *surface, Deformation deformation, Arena *arena, Measure *measure);

// Adds `count` numbers to out[vertex * stride], whose squared errors sum to about the mean squared error over the
// poses, plus that of each morph target. Check the arena afterwards.
void kiln_sketch_deformation(const LodSurface *surface, Deformation deformation, float *out, size_t count,
                             size_t stride, Arena *arena);
// Adds to each position half its way to one pose, and half of every morph. Check the arena afterwards.
void kiln_deform_halfway(const LodSurface *surface, Deformation deformation, float *positions, Arena *arena);
