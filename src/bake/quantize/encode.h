// The forms that a stream's values can be stored in. After each, check the arena.
#pragma once

#include "bake/quantize/plan.h"
#include "gltf/accessor.h"

typedef struct Values {
    const float *items;
    uint32_t count; // of elements
    Shape shape;
} Values;

typedef struct EncodedStream {
    Accessor accessor;
    double error; // the furthest that an element has moved
} EncodedStream;

// Normalised integers that take only `levels` values above zero.
EncodedStream kiln_encode_normalized(Values values, Component component, double levels, Arena *arena);
// Floats rounded to `step`, a power of two, with their exponential form. `extra_bits` may be NULL, or says for each
// element how often its step is halved.
EncodedStream kiln_encode_rounded(Values values, double step, const uint8_t *extra_bits, Arena *arena);
// Unit vectors, with the sign of a tangent. They have their octahedral form if `is_filtered`.
EncodedStream kiln_encode_directions(Values values, uint32_t bits, bool is_filtered, Arena *arena);
