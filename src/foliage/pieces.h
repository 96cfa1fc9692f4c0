// What the steps of finding plants share.
#pragma once

#include "foliage/plants.h"

// A piece in one instance, in the world.
typedef struct PlacedPiece {
    Box bounds;
    Vec3 foot; // its lowest vertex
    uint32_t piece;
} PlacedPiece;

// Writes one for each piece.
void kiln_plant_part_place(const PlantPart *part, uint32_t member, PlacedPiece *pieces);

// Consecutive pieces with no wide gap between them.
typedef struct Clump {
    Box bounds;
    uint32_t first;
    uint32_t count;
} Clump;

// Reorders the pieces, and writes at most one clump for each. Returns their number.
uint32_t kiln_pieces_clump(PlacedPiece *pieces, uint32_t count, Clump *clumps);

static inline double kiln_height(const Box *box) {
    return box->high.y - box->low.y;
}

static inline double kiln_width(const Box *box) {
    return KILN_MAX(box->high.x - box->low.x, box->high.z - box->low.z);
}

// The plant whose stem is nearest, with distances in units of each stem's height. NULL without plants.
Plant *kiln_plants_nearest(const Plants *plants, Vec3 point, double *statures);
// How many stems, up to two, stand under or in the box; and one of them.
uint32_t kiln_plants_under(const Plants *plants, const Box *box, Plant **found);

// Keeps those of the candidates that are not a limb of a taller one. Check the arena before use.
Plants kiln_plants_of_stems(Plant *candidates, uint32_t count, Arena *arena);
