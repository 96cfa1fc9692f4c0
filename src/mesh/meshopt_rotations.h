// meshoptimizer's quaternion filter.
#pragma once

#include "base/common.h"

// From `count` unit quaternions, gives their filtered form of 4 to 16 bits, and the normalised shorts that it decodes
// to. A quaternion may come back negated.
void kiln_meshopt_filter_rotations(const float *rotations, size_t count, uint32_t bits, int16_t *filtered,
                                   int16_t *decoded);
