#include "mesh/meshopt_rotations.h"

#include <meshoptimizer.h>
#include <string.h>

void kiln_meshopt_filter_rotations(const float *rotations, size_t count, uint32_t bits, int16_t *filtered,
                                   int16_t *decoded) {
    const size_t stride = 4 * sizeof(int16_t);
    meshopt_encodeFilterQuat(filtered, count, stride, (int)bits, rotations);
    memcpy(decoded, filtered, count * stride);
    meshopt_decodeFilterQuat(decoded, count, stride);
}
