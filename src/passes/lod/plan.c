// Chooses the nodes and meshes that get levels.
#include "passes/lod/plan.h"

#include "gltf/json.h"
#include "gltf/primitive.h"
#include "passes/chains.h"

typedef enum Exemption {
    EXEMPT_NOT,
    EXEMPT_CHAINED,
    EXEMPT_NAMED,
    EXEMPT_COLLISION,
    EXEMPT_LOCKED,
    EXEMPT_SMALL,
    EXEMPTION_COUNT,
} Exemption;

static Exemption exemption_of(const LodPlan *plan, uint32_t node, bool is_chained, bool is_named) {
    const Mesh *mesh = &plan->document->meshes.items[plan->document->nodes.items[node].mesh];
    const size_t least = KILN_MAX(plan->settings->min_triangles, 1);
    if (is_chained || is_named || plan->skips[node] != SKIP_NONE) {
        return is_chained ? EXEMPT_CHAINED : plan->skips[node] == SKIP_COLLISION ? EXEMPT_COLLISION : EXEMPT_NAMED;
    }
    return kiln_mesh_triangle_count(plan->document, mesh) < least  ? EXEMPT_SMALL
           : kiln_workable_triangles(plan->document, mesh) < least ? EXEMPT_LOCKED
                                                                   : EXEMPT_NOT;
}

static void note_exemptions(Report *report, const uint32_t *counts) {
    static const char *const REASONS[EXEMPTION_COUNT] = {
        [EXEMPT_CHAINED] = "already part of a chain of levels",
        [EXEMPT_NAMED] = "named by --skip or --lod-skip",
        [EXEMPT_COLLISION] = "named as a collision shape",
        [EXEMPT_LOCKED] = "an extension of the mesh may count on its triangles",
        [EXEMPT_SMALL] = "fewer triangles than --lod-min-triangles",
    };
    for (Exemption exemption = EXEMPT_NOT + 1; exemption < EXEMPTION_COUNT; exemption++) {
        if (counts[exemption]) {
            kiln_diagnose(report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE, "%u node%s no levels: %s", counts[exemption],
                          counts[exemption] == 1 ? " gets" : "s get", REASONS[exemption]);
        }
    }
}

static void enlist(LodPlan *plan, uint32_t index, uint32_t *job_of_mesh) {
    const Node *node = &plan->document->nodes.items[index];
    if (job_of_mesh[node->mesh] == KILN_NONE) {
        const Mesh *mesh = &plan->document->meshes.items[node->mesh];
        MeshJob job = {.levels = {node->mesh, .triangles = kiln_workable_triangles(plan->document, mesh),
                                  .bounds = KILN_EMPTY_BOX},
                       .skin = KILN_NONE};
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            job.levels.deformation.morphs |= mesh->primitives[p].target_count && !plan->settings->ignore_poses;
        }
        plan->jobs[job_of_mesh[node->mesh] = plan->job_count++] = job;
    }
    MeshJob *job = plan->job_of_node[index] = &plan->jobs[job_of_mesh[node->mesh]];
    job->placements++;
    if (node->skin != KILN_NONE && plan->document->skins.items[node->skin].joints.count) {
        job->skin = job->skin == KILN_NONE ? node->skin : job->skin;
        plan->skins[node->skin].is_needed = true;
    }
}

bool kiln_lod_plan(LodPlan *plan, TextList skip) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    plan->hierarchy = kiln_hierarchy_build(document, scratch);
    plan->world = kiln_world_matrices(document, &plan->hierarchy, scratch);
    plan->skips = kiln_find_skipped(document, &plan->hierarchy, skip, scratch);
    plan->jobs = KILN_ALLOC(scratch, MeshJob, document->meshes.count);
    plan->job_of_node = KILN_ZEROED(scratch, MeshJob *, document->nodes.count);
    plan->skins = KILN_ZEROED(scratch, SkinPlan, document->skins.count);
    const bool *named = kiln_nodes_matching(document, &plan->hierarchy, plan->settings->skip, scratch);
    const ChainLink *chains = scratch->failed ? NULL : kiln_find_chains(document, &plan->hierarchy, scratch);
    uint32_t *job_of_mesh = kiln_unset_indices(scratch, document->meshes.count);
    const bool all_chained = document->level_files.count || kiln_is_level_file(document);
    uint32_t counts[EXEMPTION_COUNT] = {0};
    for (uint32_t node = 0; chains && !scratch->failed && node < document->nodes.count; node++) {
        plan->has_chains |= chains[node].head != KILN_NONE;
        if (document->nodes.items[node].mesh != KILN_NONE) {
            const Exemption exemption =
                exemption_of(plan, node, all_chained || chains[node].head != KILN_NONE, named[node]);
            counts[exemption]++;
            if (exemption == EXEMPT_NOT) {
                enlist(plan, node, job_of_mesh);
            }
        }
    }
    note_exemptions(plan->work->report, counts);
    return !scratch->failed;
}

double kiln_lod_scale(LodPlan *plan, uint32_t index) {
    const Node *node = &plan->document->nodes.items[index];
    if (node->skin != KILN_NONE && plan->skins[node->skin].is_needed) {
        return plan->skins[node->skin].poses.scale;
    }
    Arena scratch = {0};
    const Instances instances = kiln_node_instances(plan->document, node, &scratch);
    double largest = 0;
    for (uint32_t i = 0; i < instances.count; i++) {
        const Matrix placed = kiln_matrix_multiply(&plan->world[index], &instances.matrices[i]);
        largest = KILN_MAX(kiln_matrix_largest_scale(&placed), largest);
    }
    plan->scratch.failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return isfinite(largest) ? largest : 1;
}
