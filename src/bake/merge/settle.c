// Keeps a second bake from merging what the first left apart. The passes after merging can remove its reasons: copies
// of a shape get lightmap UVs of their own, welding makes a shape small, and primitives gain the attributes that they
// lacked.
#include "bake/passes.h"

#include "bake/merge/plan.h"
#include "gltf/json.h"

static bool settle(Document *document, uint32_t mesh) {
    return kiln_own_extra_set(document->storage, &document->meshes.items[mesh].object.rest, "unmerged", json_true());
}

static bool settle_nodes(const Work *work, const BakeSettings *settings, Document *document, bool *any_settled) {
    Arena scratch = {0};
    MergePlan plan;
    const bool ok = kiln_plan_merge(work, settings, document, &plan, &scratch);
    *any_settled = false;
    for (uint32_t d = 0; ok && d < plan.draw_count; d++) {
        const uint32_t mesh = document->nodes.items[plan.draws[d].node].mesh;
        if (plan.draws[d].is_joined && !kiln_is_settled(&document->meshes.items[mesh])) {
            *any_settled |= settle(document, mesh);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !kiln_document_arena(document)->failed;
}

static bool settle_meshes(const BakeSettings *settings, Document *document) {
    Arena scratch = {0};
    const bool *joinable = kiln_find_joinable_meshes(document, settings, &scratch);
    for (uint32_t m = 0; !scratch.failed && m < document->meshes.count; m++) {
        if (joinable[m]) {
            settle(document, m);
        }
    }
    const bool ok = !scratch.failed && !kiln_document_arena(document)->failed;
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_pass_merge_settle(const Work *work, const BakeSettings *settings, Document *document) {
    if (kiln_reason_not_to_merge(document)) {
        return true;
    }
    bool ok = settle_meshes(settings, document);
    // Without the settled meshes a group spans less, so the cells that kept the rest apart can fall away.
    for (bool again = true; ok && again;) {
        ok = settle_nodes(work, settings, document, &again);
    }
    return ok;
}
