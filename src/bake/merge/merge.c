// Joins primitives that one draw call can hold: first those of different nodes, then those left in each mesh.
#include "bake/merge/plan.h"
#include "bake/passes.h"
#include "gltf/compact.h"
#include "gltf/json.h"
#include "query/scene.h"

static const char *const REASONS[UNMERGED_COUNT] = {
    [UNMERGED_SKIPPED] = "--skip matches",
    [UNMERGED_HINTED] = "an engine reads a hint in the name",
    [UNMERGED_REFERENCED] = "an extension refers to the node",
    [UNMERGED_UNSHOWN] = "no scene shows the node",
    [UNMERGED_LEVELS] = "the node is in a group of levels",
    [UNMERGED_KEPT] = "--keep or another option names the node or its mesh",
    [UNMERGED_MOVING] = "the node is animated, a joint or a camera",
    [UNMERGED_DEFORMED] = "the mesh is skinned or morphed",
    [UNMERGED_DATA] = "extras, extensions or custom vectors would lose their meaning",
    [UNMERGED_BLENDED] = "engines sort blended surfaces by node",
    [UNMERGED_VOLUME] = "the thickness of a volume scales with its node",
    [UNMERGED_TRANSFORM] = "the transform flattens the mesh, or floats cannot hold the result",
    [UNMERGED_REPEATED] = "copies of a repeated shape would make the file larger",
    [UNMERGED_MARKED] = "an earlier bake left the mesh unmerged",
};

// One note for each reason, at the first node that it applies to.
static void note_reasons(Report *report, const MergePlan *plan) {
    uint32_t counts[UNMERGED_COUNT] = {0};
    uint32_t firsts[UNMERGED_COUNT] = {0};
    for (uint32_t d = plan->draw_count; d-- > 0;) {
        counts[plan->draws[d].reason]++;
        firsts[plan->draws[d].reason] = plan->draws[d].node;
    }
    const bool has_several_nodes = plan->draw_count && plan->draws[0].node != plan->draws[plan->draw_count - 1].node;
    for (UnmergedReason reason = UNMERGED_NONE + 1; has_several_nodes && reason < UNMERGED_COUNT; reason++) {
        if (counts[reason]) {
            kiln_diagnose(report, CODE_MERGE_SKIPPED, kiln_place(plan->parts.document, KIND_NODE, firsts[reason]),
                          "left %u primitive%s unmerged with other nodes', as %s", counts[reason],
                          kiln_plural(counts[reason]), REASONS[reason]);
        }
    }
}

static bool merge_nodes(const Work *work, const BakeSettings *settings, Document *document, MergeCounts *counts) {
    Arena scratch = {0};
    MergePlan plan;
    bool ok = kiln_plan_merge(work, settings, document, &plan, &scratch);
    if (ok) {
        note_reasons(work->report, &plan);
        for (uint32_t b = 0; b < plan.batch_count; b++) {
            counts->pieces += plan.batches[b].count;
        }
        counts->batches += plan.batch_count;
        ok = plan.batch_count == 0 || (kiln_join_batches(work, &plan.parts, plan.batches, plan.batch_count) &&
                                       kiln_commit_merge(work->report, document, &plan, &scratch));
    }
    kiln_arena_free(&scratch);
    return ok;
}

// Why the whole file is left alone, or NULL.
static const char *reason_not_to_merge(const Document *document) {
    return document->frozen                     ? "an extension that kiln does not know may refer to any node or mesh"
           : kiln_is_lower_level_file(document) ? "the file is a lower level of another, whose nodes it keeps"
                                                : NULL;
}

// A dry run merges too, as what the later passes plan depends on it.
bool kiln_pass_merge(const Work *work, const BakeSettings *settings, Document *document) {
    static const TableShape MERGE = {"merge", true, {"primitivesBefore", "primitivesAfter"}};
    const char *reason = reason_not_to_merge(document);
    if (reason) {
        kiln_diagnose(work->report, CODE_MERGE_SKIPPED, KILN_WHOLE_FILE, "merged nothing, as %s", reason);
        return true;
    }
    MergeCounts counts = {0};
    if (!merge_nodes(work, settings, document, &counts) ||
        !kiln_merge_within_meshes(work, settings, document, &counts)) {
        return false;
    }
    if (!settings->options.dry_run) {
        kiln_report_add_row(work->report, &MERGE,
                            (const Cell[]){KILN_NUMBER(counts.pieces), KILN_NUMBER(counts.batches)});
    } else if (counts.batches) {
        kiln_list_step(work->report, "merge", KILN_WHOLE_FILE, "join %u primitives into %u", counts.pieces,
                       counts.batches);
    }
    return counts.batches == 0 || kiln_compact(document, KIND_ACCESSOR);
}

// Marks keep a second bake from merging what the first left apart. Later passes can remove the reasons for that: copies
// of a shape get lightmap UVs of their own, welding makes a shape small, and primitives gain attributes that they
// lacked.
static bool mark(Document *document, uint32_t mesh) {
    return kiln_own_extra_set(document->storage, &document->meshes.items[mesh].object.rest, "unmerged", json_true());
}

static bool mark_across_nodes(const Work *work, const BakeSettings *settings, Document *document, bool *any_marked) {
    Arena scratch = {0};
    MergePlan plan;
    const bool ok = kiln_plan_merge(work, settings, document, &plan, &scratch);
    *any_marked = false;
    for (uint32_t d = 0; ok && d < plan.draw_count; d++) {
        const uint32_t mesh = document->nodes.items[plan.draws[d].node].mesh;
        if (plan.draws[d].is_joined && !kiln_is_marked_unmerged(&document->meshes.items[mesh])) {
            *any_marked |= mark(document, mesh);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !kiln_document_arena(document)->failed;
}

static bool mark_within_meshes(const BakeSettings *settings, Document *document) {
    Arena scratch = {0};
    const bool *joinable = kiln_find_joinable_meshes(document, settings, &scratch);
    for (uint32_t m = 0; !scratch.failed && m < document->meshes.count; m++) {
        if (joinable[m]) {
            mark(document, m);
        }
    }
    return kiln_arena_finish(&scratch) && !kiln_document_arena(document)->failed;
}

bool kiln_pass_mark_unmerged(const Work *work, const BakeSettings *settings, Document *document) {
    if (reason_not_to_merge(document)) {
        return true;
    }
    bool ok = mark_within_meshes(settings, document);
    // Without the marked meshes a group spans less, so the cells that kept the rest apart can fall away.
    for (bool again = true; ok && again;) {
        ok = mark_across_nodes(work, settings, document, &again);
    }
    return ok;
}
