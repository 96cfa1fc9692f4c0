// What all layouts share: the meshes of a chain's levels and its links.
#include "bake/lod/plan.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/levels/chain.h"

const MeshLevel *kiln_deepest_level(const MeshJob *job, uint32_t asked) {
    for (uint32_t i = job ? KILN_MIN(asked, job->levels.level_count) : 0; i-- > 0;) {
        if (job->levels.levels[i].parts) {
            return &job->levels.levels[i];
        }
    }
    return NULL;
}

// Files keep the input's names, as each holds one level only.
static const char *level_name(const LodPlan *plan, const char *name, uint32_t lod_level) {
    Arena *arena = kiln_document_arena(plan->document);
    if (plan->settings->lod_style == KILN_LOD_STYLE_FILES) {
        return name;
    }
    const char *stem = kiln_level_stem(arena, name);
    return stem ? kiln_arena_format(arena, "%s_LOD%u", stem, lod_level) : NULL;
}

static uint32_t folded_skin(const LodPlan *plan, uint32_t index, uint32_t lod_level) {
    static const TableShape SKINS = {"skins", false, {"skin", "name", "jointsBefore", "jointsAfter"}};
    SkinPlan *skin = &plan->skins[index];
    if (skin->folded_skin == KILN_NONE) {
        const char *name = plan->document->skins.items[index].object.name;
        skin->folded_skin =
            kiln_folding_add_skin(plan->document, index, &skin->folding, level_name(plan, name, lod_level));
        kiln_report_add_row(plan->work->report, &SKINS,
                            (const Cell[]){KILN_NUMBER(index), KILN_TEXT(name), KILN_NUMBER(skin->poses.joint_count),
                                           KILN_NUMBER(skin->folding.kept.count)});
    }
    return skin->folded_skin;
}

// Folding rebuilds the vertices of every primitive, which an extension may forbid.
static bool can_fold(const LodPlan *plan, const Node *node) {
    const SkinPlan *skin = node->skin == KILN_NONE ? NULL : &plan->skins[node->skin];
    const Mesh *mesh = &plan->document->meshes.items[node->mesh];
    bool can = skin && skin->folding.kept.count && skin->folding.kept.count < skin->poses.joint_count;
    for (uint32_t p = 0; can && p < mesh->primitive_count; p++) {
        can = !kiln_geometry_lock(mesh, &mesh->primitives[p]);
    }
    return can;
}

Drawn kiln_lod_drawn(LodPlan *plan, uint32_t index, const LodChain *chain, uint32_t lod_level) {
    Document *document = plan->document;
    const Node node = document->nodes.items[index];
    MeshJob *job = plan->job_of_node[index];
    const MeshLevel *level = kiln_deepest_level(job, chain->lod_levels[lod_level].asked);
    if (!level) {
        return (Drawn){node.mesh, node.skin};
    }
    plan->has_levels[index] = true;
    const bool folds = lod_level + 1 == chain->count && can_fold(plan, &node);
    const uint32_t skin = folds ? folded_skin(plan, node.skin, lod_level) : node.skin;
    const uint32_t folded_for = folds ? node.skin : KILN_NONE;
    for (const AddedMesh *added = job->added; added; added = added->next) {
        if (added->level == level && added->folded_for == folded_for) {
            return (Drawn){added->mesh, skin};
        }
    }
    const SkinPlan *folded = folds ? &plan->skins[node.skin] : NULL;
    const uint32_t mesh = kiln_parts_add_mesh(document, node.mesh, level->parts, folded ? &folded->folding : NULL,
                                              folded ? folded->poses.joint_count : 0);
    if (mesh != KILN_NONE) {
        document->meshes.items[mesh].object.name =
            level_name(plan, document->meshes.items[mesh].object.name, lod_level);
    }
    const AddedMesh added = {job->added, level, lod_level, folded_for, mesh};
    job->added = KILN_COPY(&plan->scratch, AddedMesh, &added, 1);
    return (Drawn){mesh, skin};
}

void kiln_lod_link(const LodPlan *plan, uint32_t parent, const uint32_t *levels, const LodChain *chain) {
    Document *document = plan->document;
    Storage *storage = document->storage;
    if (storage->arena.failed) {
        return;
    }
    json_t **top = &document->nodes.items[levels[0]].object.rest;
    if (parent != KILN_NONE) {
        // A wrapped scene has its level 0 in place already.
        Indices *children = &document->nodes.items[parent].children;
        const uint32_t placed = children->count && children->items[0] == levels[0];
        kiln_append_nodes(document, children, levels + placed,
                          (plan->settings->lod_style == KILN_LOD_STYLE_NAMES ? chain->count : 1) - placed);
    }
    if (plan->settings->lod_style == KILN_LOD_STYLE_MSFT) {
        json_t *ids = json_array();
        for (uint32_t lod_level = 1; lod_level < chain->count; lod_level++) {
            storage->arena.failed |= json_array_append_new(ids, json_integer(levels[lod_level])) != 0;
        }
        kiln_extension_set(storage, top, KILN_MSFT_LOD, json_pack("{so}", "ids", ids));
        kiln_declare_extension(document, KILN_MSFT_LOD, false);
    }
    kiln_extra_set(storage, top, "MSFT_screencoverage", kiln_lod_chain_coverage(chain, plan->settings));
    for (uint32_t lod_level = 0; lod_level < chain->count; lod_level++) {
        kiln_own_extra_set(storage, &document->nodes.items[levels[lod_level]].object.rest, "lod",
                           kiln_lod_chain_note(chain, lod_level));
    }
}
