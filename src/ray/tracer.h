// Embree takes a fifth of a small bake's time just to load, so it is loaded by the first job that needs it.
#pragma once

#include "base/hash.h"

typedef struct Tracer Tracer;

// NULL on failure.
Tracer *kiln_tracer_create(Failure *failure);
void kiln_tracer_destroy(Tracer *tracer);

// For the key of a cached result that rays decide: the build's own identity leaves out what is loaded later.
Digest kiln_tracer_identity(void);
