// What the meshes of different nodes merge into.
#pragma once

#include "bake/merge/eligibility.h"
#include "bake/merge/parts.h"

// One primitive of one node.
typedef struct MergeDraw {
    uint32_t node;
    uint32_t part;
    UnmergedReason reason;
    uint32_t cluster; // the first draw that would go to the same new node
    bool is_remote;   // far from the other draws of its anchor, so its cluster is a grid cell
    bool is_joined;
    Box box; // in its anchor's space
} MergeDraw;

typedef struct MergePlan {
    MergeParts parts;
    const MergeEligibility *eligibilities;
    MergeDraw *draws; // by node, then primitive
    uint32_t draw_count;
    MergeBatch *batches;      // those of a cluster are together
    uint32_t *batch_clusters; // for each batch
    uint32_t batch_count;
} MergePlan;

bool kiln_plan_merge(const Work *work, const BakeSettings *settings, const Document *document, MergePlan *plan,
                     Arena *arena);
// Adds the new nodes and meshes, reports which nodes went into each, and removes the meshes left without a use.
bool kiln_commit_merge(Report *report, Document *document, const MergePlan *plan, Arena *scratch);
// For each mesh, whether some of its primitives could be joined. Check the arena before use.
bool *kiln_find_joinable_meshes(const Document *document, const BakeSettings *settings, Arena *arena);
// Joins the primitives of each mesh, in place.
bool kiln_merge_within_meshes(const Work *work, const BakeSettings *settings, Document *document, MergeCounts *counts);
