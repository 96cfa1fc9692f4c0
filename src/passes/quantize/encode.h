// The forms that a stream's values can be stored in. After each, check the arena.
#pragma once

#include "gltf/accessor.h"
#include "passes/quantize/plan.h"

typedef struct Values {
    const float *items;
    uint32_t count; // of elements
    Shape shape;
} Values;

// A value is stored as `stretch` times its number of steps from `origin`.
typedef struct Lattice {
    Component component;
    bool normalized;
    double step;
    double stretch;
    double origin[4];
} Lattice;

typedef struct Encoded {
    Accessor accessor;
    double error; // the furthest that an element has moved
} Encoded;

// Integers are clamped to their type.
Encoded kiln_encode_on_lattice(Values values, const Lattice *lattice, Arena *arena);
// Floats rounded to `step`, a power of two, with their exponential form.
Encoded kiln_encode_rounded(Values values, double step, Arena *arena);
// Unit vectors, with the sign of a tangent. They have their octahedral form if `is_filtered`.
Encoded kiln_encode_directions(Values values, uint32_t bits, bool is_filtered, Arena *arena);
