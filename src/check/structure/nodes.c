// The roots of scenes.
#include "base/buckets.h"
#include "check/structure/parts.h"
#include "gltf/hierarchy.h"

const NodeLineage *kiln_lineages(const Document *document, Arena *scratch) {
    const Hierarchy hierarchy = kiln_hierarchy_build(document, scratch);
    NodeLineage *lineages = KILN_ZEROED(scratch, NodeLineage, document->nodes.count);
    uint32_t *next = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    if (scratch->failed) {
        return NULL;
    }
    for (uint32_t i = hierarchy.count; i-- > 0;) {
        const uint32_t node = hierarchy.order[i];
        lineages[node].size++;
        if (hierarchy.parents[node] != KILN_NONE) {
            lineages[hierarchy.parents[node]].size += lineages[node].size;
        }
    }
    for (uint32_t i = 0, next_tree = 0; i < hierarchy.count; i++) {
        const uint32_t node = hierarchy.order[i];
        const uint32_t parent = hierarchy.parents[node];
        uint32_t *place = parent == KILN_NONE ? &next_tree : &next[parent];
        lineages[node].root = parent == KILN_NONE ? node : lineages[parent].root;
        lineages[node].first = *place;
        *place += lineages[node].size;
        next[node] = lineages[node].first + 1;
    }
    return lineages;
}

void kiln_list_tree_roots(const Document *document, Arena *scratch) {
    const NodeLineage *lineages = kiln_lineages(document, scratch);
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        Indices *roots = &document->scenes.items[s].nodes;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < roots->count; i++) {
            const uint32_t root = roots->items[kept] = lineages[roots->items[i]].root;
            kept += listed_by[root] != s;
            listed_by[root] = s;
        }
        roots->count = kept;
    }
}

void kiln_examine_scenes(const Exam *exam, Arena *scratch) {
    const Document *document = exam->document;
    const NodeLineage *lineages = kiln_lineages(document, scratch);
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    bool repairs = false;
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        const Place place = kiln_place(document, KIND_SCENE, s);
        for (uint32_t i = 0; i < document->scenes.items[s].nodes.count; i++) {
            const uint32_t node = document->scenes.items[s].nodes.items[i];
            if (listed_by[node] == s) {
                repairs |= kiln_find(exam->report, CODE_ENTRY_REPEATED, place, "the scene lists node %u twice", node);
            } else if (lineages[node].root != node) {
                repairs |= kiln_find(exam->report, CODE_SCENE_ROOTS_INVALID, place,
                                     "the scene lists node %u, which is below node %u", node, lineages[node].root);
            }
            listed_by[node] = s;
        }
    }
    if (repairs) {
        kiln_list_tree_roots(document, scratch);
    }
}
