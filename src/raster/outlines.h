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
} Silhouette;

typedef struct Outlines {
    Silhouette views[KILN_OUTLINE_VIEWS];
} Outlines;

// Pictures are `side` pixels square. Check both arenas before use.
Outlines kiln_outlines_draw(Pool *pool, Model model, uint32_t side, Arena *for_samples, Arena *arena);

typedef struct Likeness {
    double coverage; // the area over that of the original, as a mean of the views
    double spread;   // how far the worst view is from that; those from above and below count less
    double scatter;  // the same as a root mean square
    double mismatch; // the area that only one of them covers, over that of the original
    double shift;    // the mean distance by which the outline has moved
} Likeness;

// In the first `count` views. Leaves `scratch` marked as failed when memory runs out.
Likeness kiln_outlines_compare(Pool *pool, const Outlines *original, Model model, uint32_t count, Arena *scratch);
