// The levels of one mesh.
#pragma once

#include "bake/lod/leaves.h"
#include "bake/lod/parts.h"
#include "base/pool.h"
#include "options/settings.h"

// Why a level has more triangles than was asked.
typedef enum Stall {
    STALL_NONE,
    STALL_ERROR,
    STALL_LOCKED,
    STALL_AREA,
    STALL_LEAVES,
} Stall;

typedef struct MeshLevel {
    double asked_ratio;
    size_t triangles;
    double error; // in the mesh's units
    Stall stall;
    LevelPart *parts; // NULL when the level saves too little to be kept
} MeshLevel;

typedef struct MeshLevels {
    uint32_t mesh;
    MeshContext context;
    size_t triangles;                   // those that can be simplified
    double fraction;                    // of those of all meshes that get levels
    double undercuts[KILN_MAX_LEVELS];  // how far below each ratio to go, as a fraction of it
    double error_caps[KILN_MAX_LEVELS]; // below the limit, where they are not 0; ascending
    uint32_t max_count;                 // of levels
    PlantContext plant;
    Box bounds;
    MeshLevel levels[KILN_MAX_LEVELS]; // one for each ratio that was tried
    uint32_t level_count;
} MeshLevels;

// A level is dropped if it keeps more than this of the one before.
#define KILN_MAX_KEPT 0.85
// How far below its ratio one part may go, to make up for another that stalls.
#define KILN_MAX_UNDERCUT 0.35

Stall kiln_stall_of(SimplifyStop stop);
bool kiln_falls_short(size_t triangles, size_t asked);

// False when memory runs out.
bool kiln_simplify_mesh(Pool *pool, const Document *document, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results);
// Before the first level becomes a mesh: gives level 0 the vertices that its levels add. Check the document's arena.
void kiln_extend_level_0(Document *document, const MeshLevels *mesh);
