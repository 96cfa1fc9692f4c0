// The shapes that a mesh takes in its poses and morph targets, as the simplifier asks for them.
#pragma once

#include "bake/lod/surface.h"

typedef struct Deformation {
    const Poses *poses; // NULL without a skin
    bool morphs;
} Deformation;

// Check the arena before use.
Shapes kiln_shapes_build(const LodSurface *surface, Deformation deformation, Arena *arena);
