// The search for the highest density at which a layout fits the square.
#pragma once

#include "atlas/pack/layout.h"

// Sets `*density` and each piece's spot; the density is 0 when no attempt fitted. False when memory runs out.
bool kiln_search_density(Pool *pool, const Packing *packing, double *density, PackSpot *spots);
