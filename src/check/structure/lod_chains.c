// MSFT_lod, on nodes and on materials.
#include "base/buckets.h"
#include "check/structure/parts.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#define COVERAGE "MSFT_screencoverage"

typedef struct Chains {
    const Exam *exam;
    Kind kind;
    uint32_t *listed_by;
    const NodeLineage *lineages; // these two for nodes only
    const bool *is_in_scene;     // of roots
} Chains;

static const char *level_fault(const Chains *chains, uint32_t head, uint32_t level) {
    const bool is_node = chains->lineages && chains->is_in_scene;
    return level == head                      ? "is the head of the chain itself"
           : chains->listed_by[level] == head ? "is listed twice"
           : is_node && kiln_is_at_or_below(chains->lineages, head, level)
               ? "is above the head of the chain, which makes a loop"
           : is_node && chains->is_in_scene[chains->lineages[level].root] ? "is also in a scene, so it is always drawn"
           : kiln_extension(kiln_object(chains->exam->document, chains->kind, level)->rest, KILN_MSFT_LOD)
               ? "has a chain of its own"
               : NULL;
}

static const char *coverage_fault(const json_t *coverage, size_t level_count) {
    // The last value, below which nothing is drawn, may be left out.
    if (json_array_size(coverage) != level_count + 1 && json_array_size(coverage) != level_count) {
        return "does not have a value for each level";
    }
    for (size_t i = 0; i < json_array_size(coverage); i++) {
        const json_t *value = json_array_get(coverage, i);
        if (!json_is_number(value) || json_number_value(value) < 0) {
            return "holds something other than a number from 0 up";
        }
        if (i && json_number_value(value) > json_number_value(json_array_get(coverage, i - 1))) {
            return "does not descend";
        }
    }
    return NULL;
}

static void examine_chain(const Chains *chains, uint32_t head, json_t *rest) {
    Report *report = chains->exam->report;
    const Place place = kiln_place(chains->exam->document, chains->kind, head);
    json_t *ids = json_object_get(kiln_extension(rest, KILN_MSFT_LOD), "ids");
    json_t *extras = json_object_get(rest, "extras");
    json_t *coverage = json_object_get(extras, COVERAGE);
    bool removes =
        json_array_size(ids) == 0 && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, "MSFT_lod lists no levels");
    for (size_t i = 0; i < json_array_size(ids);) {
        uint32_t level;
        const bool is_index = kiln_json_to_index(json_array_get(ids, i), &level);
        const char *fault = is_index ? level_fault(chains, head, level) : "is not an index";
        if (fault && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, "level %zu of MSFT_lod %s", i + 1, fault)) {
            json_array_remove(ids, i);
            json_array_remove(coverage, i);
            removes = json_array_size(ids) == 0;
            continue;
        }
        if (is_index) {
            chains->listed_by[level] = head;
        }
        i++;
    }
    const char *fault = coverage && json_array_size(ids) ? coverage_fault(coverage, json_array_size(ids)) : NULL;
    if (removes || (fault && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, COVERAGE " %s", fault))) {
        json_object_del(extras, COVERAGE);
    }
    if (removes) {
        kiln_extension_remove(rest, KILN_MSFT_LOD);
    }
}

static void examine_chains(Chains chains, Arena *scratch) {
    const uint32_t count = kiln_object_count(chains.exam->document, chains.kind);
    chains.listed_by = kiln_unset_indices(scratch, count);
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        json_t *rest = kiln_object(chains.exam->document, chains.kind, i)->rest;
        if (kiln_extension(rest, KILN_MSFT_LOD)) {
            examine_chain(&chains, i, rest);
        }
    }
}

void kiln_examine_lod_chains(const Exam *exam, Arena *scratch) {
    const Document *document = exam->document;
    bool *is_in_scene = KILN_ZEROED(scratch, bool, document->nodes.count);
    for (uint32_t s = 0; is_in_scene && s < document->scenes.count; s++) {
        for (uint32_t i = 0; i < document->scenes.items[s].nodes.count; i++) {
            is_in_scene[document->scenes.items[s].nodes.items[i]] = true;
        }
    }
    examine_chains((Chains){exam, KIND_NODE, .lineages = kiln_lineages(document, scratch), .is_in_scene = is_in_scene},
                   scratch);
    examine_chains((Chains){exam, .kind = KIND_MATERIAL}, scratch);
}
