// A model as something that blocks rays, from either side. Any thread may query it.
#pragma once

#include "raster/instance_groups.h"
#include "ray/glazing.h"
#include "ray/tracer.h"

typedef struct Occluders Occluders;

// Rays are given relative to `origin`, since floats cannot hold a georeferenced position. Light passes where materials
// are transparent, and as each instance group's item of `glazings` says, which may be NULL and is borrowed. Without
// that list, everything is solid. NULL when memory runs out.
Occluders *kiln_occluders_build(const Tracer *tracer, InstanceGroups groups, const Glazing *const *glazings,
                                Vec3 origin);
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

// The sum over the rays of the fraction of light that passes.
float kiln_occluders_light(const Occluders *occluders, const Fan *fan);
// The sum over the rays that hit of 1 - distance / far. What is more than half transparent is not hit.
float kiln_occluders_closeness(const Occluders *occluders, const Fan *fan);
// How far the first ray goes if what it hits first is the back of a triangle, and otherwise 0.
float kiln_occluders_depth(const Occluders *occluders, const Fan *fan);
// Whether the rays start inside something: most of them leave through the back of a triangle, and none is free. They
// are followed through up to `max_overlaps` other solids. A ray that points down may meet anything, as what stands on
// the ground often has no bottom.
bool kiln_occluders_enclose(const Occluders *occluders, const Fan *fan, uint32_t max_overlaps);
