// The levels of one mesh.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "passes/settings.h"

// What a level draws of one primitive.
typedef struct LevelPart {
    Accessor indices; // with a count of zero when nothing is left
} LevelPart;

typedef struct Level {
    double asked_ratio;
    size_t triangles;
    double error;     // in the mesh's units
    LevelPart *parts; // one for each primitive; NULL when the level saves too little to be kept
    uint32_t mesh;    // once committed
} Level;

typedef struct MeshLevels {
    uint32_t mesh;
    size_t triangles;
    double size;
    Level levels[KILN_MOST_LEVELS];
    uint32_t level_count;
} MeshLevels;

// False when memory runs out.
bool kiln_simplify_mesh(const Document *document, const LodSettings *settings, MeshLevels *mesh, Arena *results);
// Adds the kept levels to the document as meshes. Check its arena afterwards.
void kiln_commit_levels(Document *document, MeshLevels *mesh);
