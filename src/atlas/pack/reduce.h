// Lowers the density of the pieces that would starve the others.
#pragma once

#include "atlas/pack/frame.h"

// Applies the atlas's reductions to the pieces, which are by instance and then by chart, and shortens any that are
// still far too long. The atlas then lists every reduction, in that order. False when memory runs out.
bool kiln_reduce_pieces(const AtlasInput *input, PackPiece *pieces, uint32_t count, Arena *arena, Atlas *atlas);
