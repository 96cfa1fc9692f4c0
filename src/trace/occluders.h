// A model as something that blocks rays, from either side. Any thread may query it.
#pragma once

#include "trace/crowds.h"
#include "trace/tracer.h"

typedef struct Occluders Occluders;

// Rays are given relative to `origin`, since floats cannot hold a georeferenced position. Unless `all_solid`, light
// passes where paints are transparent. NULL when memory runs out.
Occluders *kiln_occluders_build(const Tracer *tracer, Crowds crowds, Vec3 origin, bool all_solid);
void kiln_occluders_destroy(Occluders *occluders);

// Rays from one point.
typedef struct Fan {
    float start[3];
    float near;
    float far;
    float spread;                 // the angle between neighbours
    const float (*directions)[3]; // of unit length
    uint32_t count;
} Fan;

// The sum over the rays of the share of light that passes.
float kiln_occluders_light(const Occluders *occluders, const Fan *fan);
// The sum over the rays that hit of 1 - distance / far. What is more than half transparent is not hit.
float kiln_occluders_closeness(const Occluders *occluders, const Fan *fan);
// How far the first ray goes if what it hits first is the back of a triangle, and otherwise 0.
float kiln_occluders_depth(const Occluders *occluders, const Fan *fan);
