// Makes readings continuous over a surface: across the seams between geometries, and into what is buried.
#pragma once

#include "ray/ambient.h"

typedef struct ProbedSurface {
    const InstanceGroup *group;
    const LightProbes *probes;
    AmbientReading *readings; // for each probe
} ProbedSurface;

// Probes that have the same position and normal in the world each saw one side of a seam, and all get the mean.
// `bounds` is the scene's. Check the arena afterwards.
void kiln_readings_join(const ProbedSurface *surfaces, uint32_t count, const Box *bounds, Arena *scratch);
// Gives each buried probe the exposure of the nearest that are not, as a simplified level can stretch its vertex over
// open ground. Check the arena afterwards.
void kiln_readings_fill(const ProbedSurface *surface, Arena *scratch);
