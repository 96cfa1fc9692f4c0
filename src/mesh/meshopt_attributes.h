// The attribute bitstream of meshopt compression, as far as meshoptimizer's releases disagree on it: old ones cannot
// read version 1, and each writes version 0 in its own way.
#pragma once

#include "mesh/meshopt_filter.h"

// A stream's first byte.
enum {
    KILN_MESHOPT_ATTRIBUTES_V0 = 0xA0,
    KILN_MESHOPT_ATTRIBUTES_V1 = 0xA1,
};

// For both functions, the stream's stride is a multiple of 4, from 4 to 256.

// Gives no data when memory runs out.
Bytes kiln_meshopt_encode_attributes_v0(const MeshoptStream *stream, Arena *arena);

// `elements` has room for the stream's count. Returns false if the stream is damaged.
bool kiln_meshopt_decode_attributes_v1(const MeshoptStream *stream, uint8_t *elements);
