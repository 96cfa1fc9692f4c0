// Finds the largest scale at which the charts of all instances fit the square, and their places.
#pragma once

#include "atlas/atlas.h"

// Reads `atlas->size` and `atlas->charts`, and sets the rest. False when memory runs out.
bool kiln_pack(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena, Atlas *atlas);
