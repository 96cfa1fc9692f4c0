// What the LOD pass says about each mesh.
#include "bake/lod/plan.h"

const TableShape KILN_LODS_TABLE = {"lods", false, {"mesh", "name", "level", "triangles", "ratio", "error"}};

static int percent(double share) {
    return (int)(share * 100 + 0.5);
}

static const char *explain(Stall stall) {
    switch (stall) {
    case STALL_ERROR:
        return kiln_meshopt_is_modern() ? "any fewer would pass --lod-error"
                                        : "any fewer would pass --lod-error; meshoptimizer 1.x might get further";
    case STALL_AREA: return "any fewer would lose much of its surface, which is in many small pieces";
    case STALL_LEAVES: return "any fewer leaves could not cover its crown";
    case STALL_SEAMS:
        return kiln_meshopt_is_modern()
                   ? "the vertices left hold UV seams, material borders or separate parts"
                   : "the vertices left hold seams or hard edges, which only meshoptimizer 1.x can cross";
    default: return "its ratio is too close to the one before";
    }
}

static void report_mesh(const LodPlan *plan, const MeshJob *job) {
    Report *report = plan->work->report;
    const MeshLevels *mesh = &job->levels;
    const Place place = kiln_place(plan->document, KIND_MESH, mesh->mesh);
    uint32_t kept = 0;
    for (const MeshLevel *level = mesh->levels; level < mesh->levels + mesh->level_count; level++) {
        const double ratio = (double)level->triangles / (double)mesh->triangles;
        kept += level->parts != NULL;
        // Halving is meant to go on until it stalls.
        const bool is_expected = plan->settings->lod_auto && kept > 0;
        if ((!level->parts || level->stall != STALL_NONE) && !is_expected) {
            kiln_diagnose(report, CODE_LOD_STALLED, place, "the level for %d%% of the triangles has %d%%%s: %s",
                          percent(level->asked_ratio), percent(ratio),
                          level->parts ? "" : ", and is dropped for keeping over 85% of the one before",
                          explain(level->stall));
        }
    }
}

void kiln_lod_report_stalls(const LodPlan *plan) {
    for (uint32_t i = 0; i < plan->job_count; i++) {
        report_mesh(plan, &plan->jobs[i]);
    }
}

// A chain for the whole asset can leave out a level that a mesh has.
static void list_level(const LodPlan *plan, const MeshJob *job, const MeshLevel *level) {
    uint32_t lod_level = KILN_NONE;
    for (const AddedMesh *added = job->added; added; added = added->next) {
        lod_level = added->level == level ? KILN_MIN(added->lod_level, lod_level) : lod_level;
    }
    if (lod_level != KILN_NONE) {
        const MeshLevels *mesh = &job->levels;
        const char *name = kiln_place(plan->document, KIND_MESH, mesh->mesh).name;
        kiln_report_add_row(plan->work->report, &KILN_LODS_TABLE,
                            (const Cell[]){KILN_NUMBER(mesh->mesh), KILN_TEXT(name), KILN_NUMBER(lod_level),
                                           KILN_NUMBER(level->triangles),
                                           KILN_NUMBER((double)level->triangles / (double)mesh->triangles),
                                           KILN_NUMBER(level->error * job->scale)});
    }
}

void kiln_lod_report_levels(const LodPlan *plan) {
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        for (uint32_t i = 0; i < job->levels.level_count; i++) {
            list_level(plan, job, &job->levels.levels[i]);
        }
    }
}
