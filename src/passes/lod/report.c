// What the LOD pass says about each mesh.
#include "passes/lod/plan.h"

static const TableShape LODS = {"lods", false, {"mesh", "name", "level", "triangles", "ratio", "error"}};

static int percent(double share) {
    return (int)(share * 100 + 0.5);
}

static const char *explain(Stall stall) {
    switch (stall) {
    case STALL_ERROR:
        return kiln_meshopt_is_modern() ? "any fewer would pass --lod-error"
                                        : "any fewer would pass --lod-error; meshoptimizer 1.x might get further";
    case STALL_AREA: return "any fewer would lose much of its surface, which is in many small pieces";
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
    for (const Level *level = mesh->levels; level < mesh->levels + mesh->level_count; level++) {
        const double ratio = (double)level->triangles / (double)mesh->triangles;
        if (level->parts) {
            kiln_report_add_row(report, &LODS,
                                (const Cell[]){KILN_NUMBER(mesh->mesh), KILN_TEXT(place.name), KILN_NUMBER(++kept),
                                               KILN_NUMBER(level->triangles), KILN_NUMBER(ratio),
                                               KILN_NUMBER(level->error * job->scale)});
        }
        // Halving is meant to go on until it stalls.
        const bool is_expected = plan->settings->automatic && kept > 0;
        if ((!level->parts || level->stall != STALL_NONE) && !is_expected) {
            kiln_diagnose(report, CODE_LOD_STALLED, place, "the level for %d%% of the triangles has %d%%%s: %s",
                          percent(level->asked_ratio), percent(ratio),
                          level->parts ? "" : ", and is dropped for keeping over 85% of the one before",
                          explain(level->stall));
        }
    }
}

void kiln_lod_report(const LodPlan *plan) {
    for (uint32_t i = 0; i < plan->job_count; i++) {
        report_mesh(plan, &plan->jobs[i]);
    }
}
