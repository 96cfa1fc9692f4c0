// Measures the vertices of some instances, and adds them to their sets' sums.
#pragma once

#include "bake/shade/plan.h"

// What level 0 of a scene gives to all its levels.
typedef struct Surroundings {
    double metre; // in the units of all that follows
    Ambience ambience;
    Occluders *occluders;
    bool has_crown;
    Plants plants;
    Arena arena;
} Surroundings;

// Level 0 comes first, and fills `surroundings`. Lower levels add only the vertices that are not yet measured.
// `document` is the one that was gathered.
bool kiln_shade_measure(ShadePlan *plan, const Document *document, Gathered gathered, bool is_level_0,
                        Surroundings *surroundings);
