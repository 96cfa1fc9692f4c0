// A crown whose cards are in several meshes, or in several instances of one.
#pragma once

#include "bake/lod/plants.h"

// A job's mesh, as a possible part of such a crown.
typedef struct CrownMember {
    uint32_t job;
    Indices instances; // of the PlantPlan
    LodSurface surface;
    ErrorMetric metric;
    Leaves leaves; // without cards if the mesh is in no such crown
    Sprig sprig;   // only with several instances
} CrownMember;

typedef struct SharedCrown {
    CrownMember *const *members;
    uint32_t member_count;
    // Afterwards, for each ratio that was tried: `parts` is not set, and `stall` is STALL_LEAVES or none.
    MeshLevel levels[KILN_MAX_LEVELS];
    bool is_dropped[KILN_MAX_LEVELS];
    uint32_t level_count;
    size_t triangles; // of level 0
} SharedCrown;

// Gives the members' jobs their levels, or their leaves' levels if they have bark. The levels' accessors borrow
// from `results`. False when memory runs out.
bool kiln_shared_crown_thin(const LodPlan *plan, SharedCrown *crown, Arena *results);
