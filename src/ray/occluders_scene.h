// What building occluders and querying them share.
#pragma once

#include "ray/embree.h"
#include "ray/occluders.h"
#include "ray/stencil.h"

// A triangle that light may pass.
typedef struct Pane {
    const OpacityStencil *stencil;
    float uv[3][2];         // at its first corner, then along each edge from there
    float texel_density;    // texels of the stencil for each unit of the world
    float max_footprint;    // in texels: a wider one would read what lies beside the triangle in its atlas
    const Glazing *glazing; // may be NULL
    uint32_t vertices[3];   // of the glazing's geometry
} Pane;

struct Occluders {
    const Tracer *tracer;
    RTCScene scene;
    const Matrix **transforms; // of each instance, by its number in the scene
    Arena arena;
};

// Embree's filters, for geometry whose user data is its panes.
void kiln_filter_light(const struct RTCFilterFunctionNArguments *arguments);
void kiln_filter_hit(const struct RTCFilterFunctionNArguments *arguments);
