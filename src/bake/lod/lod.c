// Levels of detail: makes the levels of each mesh, and lays them out.
#include "bake/lod/plan.h"
#include "bake/lod/plants.h"
#include "bake/passes.h"
#include "gltf/channels.h"

static bool lay_out(LodPlan *plan) {
    if (plan->settings->lod_style == KILN_LOD_STYLE_FILES) {
        return kiln_lay_out_by_file(plan);
    }
    if (plan->scene_obstacle) {
        kiln_diagnose(plan->work->report, CODE_LOD_SCOPE_CHANGED, KILN_WHOLE_FILE,
                      "each mesh node gets its own chain, not the asset as a whole, since %s", plan->scene_obstacle);
    }
    return plan->is_by_scene ? kiln_lay_out_by_scene(plan) : kiln_lay_out_by_node(plan);
}

// An animation pointer can name a mesh's default weights.
static bool animate_level_meshes(LodPlan *plan) {
    const uint32_t count = plan->settings->lod_style == KILN_LOD_STYLE_FILES ? 0 : plan->document->meshes.count;
    Copies *levels = KILN_ZEROED(&plan->scratch, Copies, count);
    for (uint32_t i = 0; levels && count && i < plan->job_count; i++) {
        Copies *own = &levels[plan->jobs[i].levels.mesh];
        for (const AddedMesh *added = plan->jobs[i].added; added && own->count < KILN_COUNT_OF(own->items);
             added = added->next) {
            own->items[own->count++] = added->mesh;
        }
    }
    kiln_copy_channels(plan->document, KIND_MESH, levels, levels ? count : 0, COPY_ALL_CHANNELS);
    return !plan->scratch.failed && !kiln_document_arena(plan->document)->failed;
}

static bool commit(LodPlan *plan) {
    kiln_lod_report_stalls(plan);
    if (!lay_out(plan) || !animate_level_meshes(plan)) {
        return false;
    }
    kiln_lod_report_levels(plan);
    kiln_lod_record_request(plan);
    return !kiln_document_arena(plan->document)->failed;
}

static void list_steps(const LodPlan *plan) {
    const kiln_numbers ratios = plan->settings->lod;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const Place place = kiln_place(plan->document, KIND_MESH, job->levels.mesh);
        const size_t triangles = job->levels.triangles;
        if (plan->settings->lod_auto) {
            kiln_list_step(plan->work->report, "lod", place, "halve %zu triangles for as long as that works",
                           triangles);
        }
        for (uint32_t i = 0; i < KILN_MIN(ratios.count, plan->max_count); i++) {
            kiln_list_step(plan->work->report, "lod", place, "level %u: from %zu triangles to about %.0f", i + 1,
                           triangles, (double)triangles * ratios.items[i]);
        }
    }
}

static bool run(LodPlan *plan, const BakeSettings *settings) {
    if (settings->options.dry_run) {
        list_steps(plan);
        return true;
    }
    return kiln_lod_prepare_jobs(plan) && kiln_plants_prepare(plan, settings) && kiln_lod_make_levels(plan) &&
           kiln_plants_measure(plan) && commit(plan);
}

// An engine's limit counts level 0 and an impostor too.
static uint32_t find_max_count(Report *report, const BakeSettings *settings) {
    const uint32_t limit = settings->limits.max_levels;
    const uint32_t others = 1 + (settings->options.impostor != KILN_IMPOSTOR_NONE);
    const uint32_t count = limit ? KILN_MIN(limit - KILN_MIN(others, limit), KILN_MAX_LEVELS) : KILN_MAX_LEVELS;
    if (settings->options.lod.count > count) {
        kiln_diagnose(report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE,
                      "only the first %u ratios are used: %s loads %u levels, level 0 and an impostor included", count,
                      settings->limits.engine, limit);
    }
    return count;
}

bool kiln_pass_lod(const Work *work, const BakeSettings *given, Document *document) {
    BakeSettings own = *given;
    const BakeSettings *settings = &own;
    // The switch point before the last belongs to the impostor. The levels leave it out, as the impostor may be
    // skipped.
    const kiln_numbers points = given->options.lod_coverage;
    double coverage[KILN_MAX_LEVELS + 1];
    if (points.count && given->options.impostor != KILN_IMPOSTOR_NONE) {
        own.options.lod_coverage = (kiln_numbers){coverage, points.count - 1};
        for (size_t i = 0; i + 1 < points.count; i++) {
            coverage[i] = points.items[i + 2 < points.count ? i : i + 1];
        }
    }
    LodPlan plan = {.work = work,
                    .settings = &settings->options,
                    .document = document,
                    .max_count = find_max_count(work->report, settings)};
    const bool ok = kiln_lod_plan(&plan, settings) && (plan.job_count == 0 || run(&plan, settings));
    kiln_arena_free(&plan.scratch);
    return ok;
}
