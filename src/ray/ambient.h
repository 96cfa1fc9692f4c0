// Ambient light at probes, from cosine-weighted rays on a Fibonacci spiral that each probe turns its own way.
// The rays start from points spread over the surface that the probe stands for, less those inside other geometry.
#pragma once

#include "ray/occluders.h"
#include "ray/probes.h"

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
    const InstanceGroup *group;
    bool is_leaf;
    // How far below the occluders' surface a probe may lie, and is brought up from, in the geometry's own units.
    double max_depth;
} Exposed;

// Each is 1 in the open.
typedef struct Exposure {
    float sky;
    float cavity;
} Exposure;

// What a probe's surface sees.
typedef struct AmbientReading {
    Exposure exposure;
    float visibility; // the fraction of that surface which is not buried
} AmbientReading;

// A buried reading counts only among others that are buried too.
static inline float kiln_reading_weight(AmbientReading reading) {
    return KILN_MAX(reading.visibility, 1e-5F);
}

// How many rays each probe takes over all the instances.
size_t kiln_ambient_ray_count(const Ambience *ambience, const Exposed *exposed);
// The mean over the group's instances, for `count` probes from `first`. `readings` has an item for every probe.
void kiln_ambient_measure(const Ambience *ambience, const Exposed *exposed, const LightProbes *probes, uint32_t first,
                          uint32_t count, AmbientReading *readings);
