// How far folding moves a skin's vertices.
#pragma once

#include "query/skinning/fitting.h"

// In metres, rounded up to three digits: over `poses`, and through every clip, with room for any morph target at full
// weight. Check the arena before use.
double kiln_folding_drift(const Rig *rig, uint32_t skin, const Skinned *skinned, const Poses *poses,
                          const Folding *folding, Arena *arena);
