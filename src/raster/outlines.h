// A model's alpha-tested silhouettes from all round, to compare others with.
#pragma once

#include "raster/render.h"

enum {
    KILN_OUTLINE_VIEWS = 12,
    KILN_FEW_OUTLINE_VIEWS = 3, // the first, which go all round by themselves
};

typedef struct Silhouette {
    Shot shot;
    float *pixels;
    VisibilitySample *samples; // only while the arena that was given for them lasts
    double fraction;           // of the picture
    double perimeter;          // in the world's units
    double importance;         // less from above and below
} Silhouette;

typedef struct Outlines {
    Silhouette views[KILN_OUTLINE_VIEWS];
} Outlines;

typedef struct OutlineViews {
    uint32_t count; // the first so many
    uint32_t side;  // of the square pictures, in pixels
    double turn;    // in degrees about the vertical
} OutlineViews;

// Check both arenas before use.
Outlines kiln_outlines_draw(Pool *pool, Model model, OutlineViews views, Arena *for_samples, Arena *arena);
// Another model in the same pictures, without samples or perimeters. Check the arena before use.
Outlines kiln_outlines_draw_like(Pool *pool, const Outlines *original, Model model, uint32_t count, Arena *arena);

typedef struct Likeness {
    double coverage; // the area over that of the original, as a mean of the views
    double spread;   // how far the worst view is from that; those from above and below count less
    double shift;    // the mean distance by which the outline has moved
} Likeness;

// In the first `count` views. Leaves `scratch` marked as failed when memory runs out.
Likeness kiln_outlines_compare(Pool *pool, const Outlines *original, Model model, uint32_t count, Arena *scratch);
