// Which nodes may give up their meshes, and what those then move with.
#pragma once

#include "gltf/hierarchy.h"
#include "options/settings.h"

// Why something is not merged with what other nodes draw.
typedef enum UnmergedReason {
    UNMERGED_NONE,
    UNMERGED_SKIPPED,
    UNMERGED_HINTED,
    UNMERGED_REFERENCED,
    UNMERGED_UNSHOWN,
    UNMERGED_LEVELS,
    UNMERGED_KEPT,
    UNMERGED_MOVING,
    UNMERGED_DEFORMED,
    UNMERGED_DATA,
    UNMERGED_BLENDED,
    UNMERGED_VOLUME,
    UNMERGED_TRANSFORM,
    UNMERGED_REPEATED,
    UNMERGED_MARKED,
    UNMERGED_COUNT,
} UnmergedReason;

typedef struct MergeEligibility {
    UnmergedReason reason;
    uint32_t anchor; // the node that this one is fixed to, which may be itself; or the node count plus a scene
    Matrix matrix;   // from the node to its anchor
    double metres;   // the length in the world of one of the anchor's units
} MergeEligibility;

// Whether an earlier bake left the mesh unmerged, and marked it to stay so.
bool kiln_is_marked_unmerged(const Mesh *mesh);
// One for each node, for its own mesh. Check the arena before use.
MergeEligibility *kiln_find_merge_eligibilities(const Document *document, const BakeSettings *settings, Arena *arena);
