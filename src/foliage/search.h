// Finds the plants near a place, by a k-d tree over their feet.
#pragma once

#include "foliage/plants.h"

// Reorders the items, and keeps them. Check the arena before use.
Plants kiln_plants_arrange(Plant *items, uint32_t count, Arena *arena);

// Consecutive plants. The middle one is the root of their tree.
typedef struct Subtree {
    uint32_t first;
    uint32_t count;
} Subtree;

typedef struct PlantSearch {
    const Plants *plants;
    Box place;           // its height does not matter
    Subtree waiting[34]; // one for each level of the tree
    uint32_t waiting_count;
} PlantSearch;

PlantSearch kiln_plants_search(const Plants *plants, Box place);
// Gives each plant whose foot is within `reach` and `statures` of its own of the place, and some others; then NULL.
// Both may shrink from call to call.
Plant *kiln_plants_next(PlantSearch *search, double reach, double statures);
