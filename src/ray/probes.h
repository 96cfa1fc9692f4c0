// The places on a geometry for which light is measured: one for each position and normal that its triangles use. A
// probe stands for the triangles around it, by the weight that interpolation gives its vertex there (Kavan, Bargteil
// and Sloan, "Least Squares Vertex Baking", 2011; this is their fit with a lumped mass matrix, which cannot overshoot).
#pragma once

#include "base/buckets.h"
#include "raster/model.h"

typedef struct LightProbe {
    float position[3];
    float normal[3]; // of unit length; from the triangles where the geometry has none
    float span;      // the mean distance to the centres of its triangles
    double area;     // of its triangles
} LightProbe;

typedef struct LightProbes {
    const Geometry *geometry;
    LightProbe *items;
    uint32_t count;
    const uint32_t *of_vertex; // KILN_NONE for a vertex that is unused or left out
    Buckets uses;              // for each probe, the places in the geometry's indices that name it
    const float *area_up_to;   // for each use, the fraction of the probe's area in its triangle and those before
} LightProbes;

// Leaves out each vertex whose item in `known` is above zero; that may be NULL. Check the arena before use.
LightProbes kiln_probes_build(const Geometry *geometry, const float *known, Arena *arena);

// In the geometry's space.
typedef struct SurfacePoint {
    Vec3 position;
    Vec3 normal; // the triangle's, on the probe's side of it; of any length
} SurfacePoint;

// Maps the unit square to the probe's triangles, with a density that follows the probe's weight.
SurfacePoint kiln_probe_point(const LightProbes *probes, uint32_t probe, float around, float outward);
