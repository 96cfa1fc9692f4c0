// The parts of kiln_examine_structure. Running out of memory shows in `scratch` or in the document's arena.
#pragma once

#include "check/check.h"

void kiln_examine_properties(const Exam *exam, Arena *scratch);
void kiln_examine_channels(const Exam *exam, Arena *scratch);
void kiln_examine_empty_objects(const Exam *exam, Arena *scratch);
void kiln_examine_shared_accessors(const Exam *exam, Arena *scratch);
void kiln_examine_scenes(const Exam *exam, Arena *scratch);
void kiln_examine_skeletons(const Exam *exam, Arena *scratch);
void kiln_examine_lod_chains(const Exam *exam, Arena *scratch);
void kiln_examine_images(const Exam *exam, Arena *scratch);

// Where each node is in its tree.
typedef struct NodeLineage {
    uint32_t root;
    uint32_t first; // in depth-first order, the node itself and its descendants are `size` nodes from here
    uint32_t size;
} NodeLineage;

// NULL when memory runs out.
const NodeLineage *kiln_lineages(const Document *document, Arena *scratch);

static inline bool kiln_is_at_or_below(const NodeLineage *lineages, uint32_t node, uint32_t ancestor) {
    return lineages[node].first - lineages[ancestor].first < lineages[ancestor].size;
}
