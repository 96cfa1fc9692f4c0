// The pixels that each card covers in its crown's views.
#pragma once

#include "bake/lod/leaves.h"
#include "foliage/card_fit.h"

// Fills `footprints`, one for each view, with `cards` in their order. `growths` is as for kiln_leaves_model. Returns
// false if the cards are too large to draw apart, or the arena fails.
bool kiln_footprints_draw(const Leaves *leaves, const Crown *crown, Indices cards, const Growth *growths,
                          Footprints *footprints, Arena *arena);
