// Embree takes a fifth of a small bake's time just to load, so it is loaded by the first job that needs it.
#pragma once

#include "base/common.h"

typedef struct Tracer Tracer;

// NULL on failure.
Tracer *kiln_tracer_create(Failure *failure);
void kiln_tracer_destroy(Tracer *tracer);
