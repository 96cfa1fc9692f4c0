// Lightmap UVs. This follows the LOD pass, so levels are simplified as they would be without it, and then projected.
#include "bake/dry_run.h"
#include "bake/lightmap/plan.h"
#include "bake/passes.h"

static void list_steps(const LightmapPlan *plan) {
    for (const Stretched *shape = plan->shapes; shape < plan->shapes + plan->unwrapped_shape_count; shape++) {
        kiln_list_step(plan->work->report, "lightmap", kiln_place(plan->document, KIND_MESH, shape->mesh),
                       "unwrap %zu triangles",
                       kiln_workable_triangles(plan->document, &plan->document->meshes.items[shape->mesh]));
    }
    kiln_list_step(plan->work->report, "lightmap", KILN_WHOLE_FILE,
                   "pack %u atlas%s, and project the UVs onto any levels", plan->sheet_count,
                   plan->sheet_count == 1 ? "" : "es");
}

static bool run(LightmapPlan *plan, const BakeSettings *settings) {
    plan->request = kiln_storage_keep(plan->document->storage, kiln_lightmap_request(plan, settings->options.skip));
    if (!plan->request) {
        return false;
    }
    // The preview is drawn from the charts, which the file does not keep.
    if (!plan->settings->lightmap_preview && kiln_lightmap_is_current(plan)) {
        kiln_diagnose(plan->work->report, CODE_LIGHTMAP_SKIPPED, KILN_WHOLE_FILE,
                      "the file has lightmap UVs from a bake with these settings, and keeps them");
        return true;
    }
    if (!kiln_lightmap_free_uv_sets(plan) || !kiln_lightmap_group(plan)) {
        return false;
    }
    if (plan->sheet_count && settings->options.dry_run) {
        list_steps(plan);
    }
    return plan->sheet_count == 0 || settings->options.dry_run ||
           (kiln_lightmap_unwrap(plan) && kiln_lightmap_project(plan) && kiln_lightmap_preview(plan) &&
            kiln_lightmap_commit(plan));
}

bool kiln_pass_lightmap(const Work *work, const BakeSettings *settings, Document *document) {
    LightmapPlan plan = {
        .work = work, .settings = &settings->options, .limits = &settings->limits, .document = document};
    const bool ok = kiln_lightmap_find_sites(&plan, settings->options.skip) && run(&plan, settings);
    kiln_arena_free(&plan.scratch);
    return ok;
}
