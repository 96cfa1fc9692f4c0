// From what distance one model of a plant can stand in for another without the change being seen.
#pragma once

#include "raster/outlines.h"

// The outlines to measure against. Check both arenas before use.
Outlines kiln_visible_error_reference(Pool *pool, Model original, Arena *for_samples, Arena *arena);
// The size of a screen pixel, in the world's units, from which the model's silhouettes look like the reference's. So
// it is used as an error is: the model may take over where it covers one pixel. Check the arena afterwards.
double kiln_visible_error_measure(Pool *pool, const Outlines *reference, Model model, Arena *arena);
