// Measures a result against the original, both ways and in every shape.
#pragma once

#include "simplify/mesh.h"
#include "simplify/tree.h"

// A place where the error passes the limit.
typedef struct Fault {
    uint32_t triangle; // of the result; KILN_NONE when it is the original that is too far from the result
    Float4 position;   // at rest
} Fault;

typedef KILN_ARRAY(Fault) Faults;

typedef struct Measurement {
    float error; // without faults, no point is further than this
    Faults faults;
    bool failed; // for want of memory
} Measurement;

// The result is over the mesh's points, which it may have moved. `error` is known to be reached somewhere, or is not
// worth telling apart from less. The caller frees the faults.
Measurement kiln_measure(const CollapseMesh *mesh, const Tree *original, const Tree *result, float error, float limit);
