// The first stage of drawing: triangles projected onto the grid of samples, culled, and listed by tile.
#pragma once

#include "raster/render.h"

enum {
    KILN_TILE_SIDE = 48, // in samples; a whole number of pixels at every supersampling
    KILN_TILE_SAMPLES = KILN_TILE_SIDE * KILN_TILE_SIDE
};

// Inclusive, in samples.
typedef struct FacetRange {
    uint16_t left, top, right, bottom;
} FacetRange;

// Samples lie at whole x and y, with y downwards. Corners lie at multiples of 1/256.
typedef struct Facet {
    float x[3];
    float y[3];
    float depth[3];
    VisibilitySample source;
    FacetRange patch;
    bool shows_back;
} Facet;

// Twice the area; positive when the corners run clockwise in the picture.
static inline double kiln_facet_area(const Facet *facet) {
    return ((double)facet->x[1] - facet->x[0]) * ((double)facet->y[2] - facet->y[0]) -
           ((double)facet->y[1] - facet->y[0]) * ((double)facet->x[2] - facet->x[0]);
}

typedef struct Raster {
    Model model;
    Shot shot; // its supersampling is at least 1
    uint32_t tiles_across;
    uint32_t tile_count;
    // Tile t has facets[starts[t]] up to facets[starts[t + 1]], in the model's order.
    const size_t *starts;
    const Facet **facets;
} Raster;

// False when memory runs out.
bool kiln_raster_build(Pool *pool, Model model, const Shot *shot, Arena *arena, Raster *raster);
