// Tells the connected pieces of a geometry apart by their shape: cards, solids, and shells that face inwards.
#pragma once

#include "raster/instance_groups.h"

// Of a geometry over its instances. A card is a piece that is a sheet, as opposed to a solid.
typedef struct CardStats {
    double area;
    double card_area;
    size_t card_count;
} CardStats;

// Check the arena before use.
CardStats kiln_card_stats(const InstanceGroup *group, Arena *arena);

// The geometry less its single-sided pieces that face inwards, as a sky dome or an outline does: they are not seen from
// outside. The geometry itself if it has none. Check the arena before use.
const Geometry *kiln_without_shells(const Geometry *geometry, Arena *arena);
