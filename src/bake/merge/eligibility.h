// Which nodes may give up their meshes, and what those then move with.
#pragma once

#include "gltf/hierarchy.h"
#include "options/settings.h"

// Why something is not merged with what other nodes draw.
typedef enum Hold {
    HOLD_NONE,
    HOLD_SKIPPED,
    HOLD_HINTED,
    HOLD_REFERENCED,
    HOLD_UNSHOWN,
    HOLD_LEVELS,
    HOLD_KEPT,
    HOLD_MOVING,
    HOLD_DEFORMED,
    HOLD_DATA,
    HOLD_BLENDED,
    HOLD_VOLUME,
    HOLD_TRANSFORM,
    HOLD_REPEATED,
    HOLD_SETTLED,
    HOLD_COUNT,
} Hold;

typedef struct MergeEligibility {
    Hold hold;
    uint32_t anchor; // the node that this one is fixed to, which may be itself; or the node count plus a scene
    Matrix matrix;   // from the node to its anchor
    double metres;   // the length in the world of one of the anchor's units
} MergeEligibility;

// Whether an earlier bake left the mesh unmerged, and marked it to stay so.
bool kiln_is_settled(const Mesh *mesh);
// One for each node, for its own mesh. Check the arena before use.
MergeEligibility *kiln_find_merge_eligibilities(const Document *document, const BakeSettings *settings, Arena *arena);
