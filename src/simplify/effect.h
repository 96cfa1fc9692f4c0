// What one collapse would do to the surface around it.
#pragma once

#include "simplify/quadrics.h"

typedef struct Effect {
    bool is_valid; // no face would turn over, and what is locked would stay
    float gap;     // between the points that go and the faces that are left
    float step;    // no point of the surface moves further
    float tear;    // the part of the gap that cuts something in two
    float lost_area;
    Strain strain;
} Effect;

// A gap that is above `allowed` is exact, and one below it may be an estimate.
Effect kiln_effect_of(const CollapseMesh *mesh, const Fan *fan, uint32_t target, float allowed);
