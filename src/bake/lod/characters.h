// Finds the heads and hands of characters, which players look at most.
#pragma once

#include "bake/lod/plan.h"

// For each node, the factor on the error of what it moves. NULL when no joint's name says head or hand. Check the arena
// afterwards.
const float *kiln_character_factors(const LodPlan *plan, Arena *arena);
