// Reports the levels that were made, and those that stalled.
#include "bake/lod/plan.h"
#include "bake/passes.h"

const TableShape KILN_LODS_TABLE = {"lods", false, {"mesh", "name", "level", "triangles", "ratio", "error"}};

static int percent(double fraction) {
    return (int)(fraction * 100 + 0.5);
}

const char *kiln_lod_explain(Stall stall) {
    switch (stall) {
    case STALL_ERROR: return "any fewer would pass --lod-error";
    case STALL_AREA: return "any fewer would lose much of its surface, which is in many small pieces";
    case STALL_LEAVES: return "any fewer leaves could not cover its crown";
    case STALL_LOCKED: return "any fewer would move a border that stays put, or fold the surface";
    default: return "its ratio is too close to the one before";
    }
}

// --lod auto halves until it stalls, so only a stall at the first level is a finding.
static bool is_stalled(const LodPlan *plan, const MeshLevels *mesh, uint32_t index) {
    const MeshLevel *level = &mesh->levels[index];
    return !mesh->plant.has_levels && index < mesh->level_count && (!level->parts || level->stall != STALL_NONE) &&
           !(plan->settings->lod_auto && mesh->levels[0].parts);
}

static void report_stall(const LodPlan *plan, const MeshLevels *mesh, uint32_t index) {
    const MeshLevel *level = &mesh->levels[index];
    kiln_diagnose(plan->work->report, CODE_LOD_STALLED, kiln_place(plan->document, KIND_MESH, mesh->mesh),
                  "the level for %d%% of the triangles has %d%%%s: %s", percent(level->asked_ratio),
                  percent((double)level->triangles / (double)mesh->triangles),
                  level->parts ? "" : ", and is dropped for keeping over 85% of the one before",
                  kiln_lod_explain(level->stall));
}

// Names the few meshes that keep the most triangles at a level, and sums up the others, which can be thousands.
static void report_stalls_at(const LodPlan *plan, uint32_t index) {
    enum {
        MAX_NAMED = 4
    };
    const MeshLevels *named[MAX_NAMED] = {0};
    uint32_t others = 0;
    size_t before = 0;
    size_t after = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const MeshLevels *mesh = !job->is_minor && is_stalled(plan, &job->levels, index) ? &job->levels : NULL;
        for (size_t i = 0; mesh && i < MAX_NAMED; i++) {
            if (!named[i] || mesh->levels[index].triangles > named[i]->levels[index].triangles) {
                const MeshLevels *displaced = named[i];
                named[i] = mesh;
                mesh = displaced;
            }
        }
        others += mesh != NULL;
        before += mesh ? mesh->triangles : 0;
        after += mesh ? mesh->levels[index].triangles : 0;
    }
    for (size_t i = 0; i < MAX_NAMED && named[i]; i++) {
        report_stall(plan, named[i], index);
    }
    if (named[0] && others) {
        kiln_diagnose(plan->work->report, CODE_LOD_STALLED, KILN_WHOLE_FILE,
                      "the level for %d%% of the triangles also stalls on %u smaller mesh%s, at %zu of %zu triangles",
                      percent(named[0]->levels[index].asked_ratio), others, others == 1 ? "" : "es", after, before);
    }
}

void kiln_lod_report_stalls(const LodPlan *plan) {
    for (uint32_t index = 0; index < KILN_MAX_LEVELS; index++) {
        report_stalls_at(plan, index);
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
    // The lightmap pass may add triangles, and then corrects the row.
    const Table *table = kiln_report_table(plan->work->report, KILN_LODS_TABLE.name);
    for (const AddedMesh *added = job->added; table && added; added = added->next) {
        if (added->level == level) {
            plan->document->meshes.items[added->mesh].lods_row = table->cells.count / table->width;
        }
    }
}

void kiln_lod_report_levels(const LodPlan *plan) {
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        for (uint32_t i = 0; i < job->levels.level_count; i++) {
            list_level(plan, job, &job->levels.levels[i]);
        }
    }
}
