// Takes back the collapses that have passed the limit.
#pragma once

#include "simplify/measure.h"
#include "simplify/result.h"

typedef enum RepairReach {
    REPAIR_AT_FAULTS,
    REPAIR_AROUND, // those of the neighbouring faces too
    REPAIR_ALL,    // since the start
} RepairReach;

typedef struct Repair {
    const Tree *previous; // over the mesh's `start`
    const Result *result;
    const Faults *faults; // of that result
    RepairReach reach;
} Repair;

// The mesh needs `banned`. Its quadrics are then out of date. False when memory runs out.
bool kiln_collapses_undo(CollapseMesh *mesh, const Repair *repair);
