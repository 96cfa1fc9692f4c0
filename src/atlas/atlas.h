// Lays surfaces out in one unit square, without overlap.
#pragma once

#include "atlas/charts.h"
#include "os/machine.h"

enum {
    KILN_MAX_ATLAS_SIZE = 16384
};

// A copy of a surface that gets texels of its own. Copies share the work of charting.
typedef struct AtlasInstance {
    uint32_t surface;
    double scale; // metres for each unit of the surface's positions; positive
} AtlasInstance;

typedef struct AtlasInput {
    const ChartSource *surfaces;
    uint32_t surface_count;
    const AtlasInstance *instances;
    uint32_t instance_count;
} AtlasInput;

typedef struct AtlasSettings {
    uint32_t size;    // in texels; the guarantees hold at exactly this resolution
    double density;   // if positive, `size` is instead the least power of two that gives this many texels a metre
    uint32_t padding; // the least distance between charts, in texels; half of it at the border
    uint32_t effort;  // 1 to 3
    bool block_align; // no two charts touch the same 4x4 block
    bool may_grow;    // `size` doubles for as long as gutters would take most of the square
    SimdLevel simd;
} AtlasSettings;

// A chart that has a lower density than the others, since it would have starved them.
typedef struct Reduction {
    uint32_t instance;
    uint32_t chart;
    double fraction; // of the others' texels a metre
} Reduction;

typedef struct Reductions {
    Reduction *items;
    uint32_t count;
} Reductions;

typedef struct Atlas {
    uint32_t size;
    // 0 on success. Otherwise the charts do not fit, and would at this size, which may exceed KILN_MAX_ATLAS_SIZE.
    uint32_t size_needed;
    uint32_t chart_count;
    double coverage; // the fraction of the square under triangles
    double texels_per_metre;
    const Charts *charts;    // for each surface
    const float *const *uvs; // for each instance, two for each point of its surface's charts
    Reductions reductions;   // none when a density is asked for
} Atlas;

// False when memory runs out.
bool kiln_atlas_build(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena, Atlas *atlas);

// Draws the charts, each in a colour of its own, into `side` by `side` zeroed RGBA texels.
void kiln_atlas_draw(const AtlasInput *input, const Atlas *atlas, uint32_t side, uint8_t *rgba);
