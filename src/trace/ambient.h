// Ambient light at probes, from cosine-weighted rays on a Fibonacci spiral that each probe turns its own way.
#pragma once

#include "trace/occluders.h"
#include "trace/probes.h"

typedef struct Ambience {
    const Occluders *occluders;
    Box bounds;         // of the occluders, whose origin is its centre
    const float *turns; // from kiln_spiral_turns, for the larger number of rays
    uint32_t rays;
    uint32_t cavity_rays;
    double bias;
    double distance;
    double cavity_reach; // 0 is off
    bool from_sky;       // as opposed to the hemisphere about each normal
} Ambience;

// The cosine and sine of each ray's angle. Check the arena before use.
const float *kiln_spiral_turns(uint32_t count, Arena *arena);

typedef struct Exposed {
    const Crowd *crowd;
    bool is_leaf;
    // How far below the occluders' surface a probe may lie, and is brought up from, in the geometry's own units.
    double most_depth;
} Exposed;

// Each is 1 in the open.
typedef struct Exposure {
    float sky;
    float cavity;
} Exposure;

// How many rays each probe takes over all the placements.
size_t kiln_ambient_ray_count(const Ambience *ambience, const Exposed *exposed);
// The mean over the crowd's placements, for `count` probes.
void kiln_ambient_measure(const Ambience *ambience, const Exposed *exposed, const Probe *probes, uint32_t count,
                          Exposure *results);
