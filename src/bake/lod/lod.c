// Levels of detail: poses the skins, simplifies the meshes, and lays the levels out.
#include "gltf/channels.h"
#include "bake/dry_run.h"
#include "bake/lod/plan.h"
#include "bake/passes.h"

typedef struct Posing {
    LodPlan *plan;
    Stage stage;
    Buckets nodes_of_skin;
} Posing;

static Indices meshes_of_skin(const Posing *posing, uint32_t skin, Arena *arena) {
    const uint32_t *nodes = kiln_bucket(&posing->nodes_of_skin, skin);
    Indices meshes = {.items = KILN_ALLOC(arena, uint32_t, kiln_bucket_size(&posing->nodes_of_skin, skin))};
    for (uint32_t i = 0; meshes.items && i < kiln_bucket_size(&posing->nodes_of_skin, skin); i++) {
        meshes.items[meshes.count++] = posing->plan->document->nodes.items[nodes[i]].mesh;
    }
    return meshes;
}

static bool pose_skin(void *context, size_t index, Arena *results) {
    const Posing *posing = context;
    const LodPlan *plan = posing->plan;
    SkinPlan *skin = &plan->skins[index];
    skin->folded_skin = KILN_NONE;
    if (skin->is_needed) {
        skin->poses = kiln_poses_sample(&posing->stage, (uint32_t)index, results);
        skin->poses.scale = skin->poses.scale > 0 && isfinite(skin->poses.scale) ? skin->poses.scale : 1;
    }
    if (skin->is_needed && plan->settings->lod_bones && !results->failed) {
        skin->folding = kiln_folding_plan(plan->document, (uint32_t)index, &skin->poses,
                                          meshes_of_skin(posing, (uint32_t)index, results),
                                          plan->settings->lod_bones_keep, results);
    }
    return true;
}

static bool pose_skins(LodPlan *plan) {
    const Document *document = plan->document;
    uint32_t *skin_of_node = document->skins.count ? KILN_ALLOC(&plan->scratch, uint32_t, document->nodes.count) : NULL;
    if (!skin_of_node) {
        return !plan->scratch.failed;
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        skin_of_node[i] = document->nodes.items[i].mesh == KILN_NONE ? KILN_NONE : document->nodes.items[i].skin;
    }
    Posing posing = {plan, kiln_stage_build(document, &plan->hierarchy, plan->world, &plan->scratch),
                     kiln_buckets_create(&plan->scratch, skin_of_node, document->nodes.count, document->skins.count)};
    return !plan->scratch.failed &&
           kiln_work_run(plan->work, &(Jobs){document->skins.count, pose_skin, .context = &posing}, &plan->scratch);
}

static bool simplify(void *context, size_t index, Arena *results) {
    const LodPlan *plan = context;
    MeshJob *job = &plan->jobs[index];
    job->levels.deformation.poses =
        job->skin == KILN_NONE || !plan->settings->lod_poses ? NULL : &plan->skins[job->skin].poses;
    return job->is_settled ||
           kiln_simplify_mesh(plan->work->pool, plan->document, plan->settings, &job->levels, results);
}

static size_t weigh(const void *context, size_t index) {
    return ((const LodPlan *)context)->jobs[index].levels.triangles * 4;
}

static bool simplify_all(LodPlan *plan) {
    enum {
        LARGE = 50000
    };
    size_t total = 0;
    for (uint32_t i = 0; i < plan->job_count; i++) {
        total += plan->jobs[i].levels.triangles;
    }
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].levels.is_dominant = plan->jobs[i].levels.triangles > KILN_MAX(total * 3 / 4, LARGE);
    }
    return kiln_work_run(plan->work, &(Jobs){plan->job_count, simplify, plan, .weight = weigh},
                         kiln_document_arena(plan->document));
}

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
    Followers *levels = KILN_ZEROED(&plan->scratch, Followers, count);
    for (uint32_t i = 0; levels && count && i < plan->job_count; i++) {
        Followers *own = &levels[plan->jobs[i].levels.mesh];
        for (const AddedMesh *added = plan->jobs[i].added; added && own->count < KILN_COUNT_OF(own->items);
             added = added->next) {
            own->items[own->count++] = added->mesh;
        }
    }
    kiln_copy_channels(plan->document, KIND_MESH, levels, levels ? count : 0, FOLLOW_ALL);
    return !plan->scratch.failed && !kiln_document_arena(plan->document)->failed;
}

static bool commit(LodPlan *plan) {
    for (uint32_t node = 0; node < plan->hierarchy.count; node++) {
        MeshJob *job = plan->job_of_node[node];
        if (job) {
            const double scale = kiln_lod_scale(plan, node);
            job->scale = KILN_MAX(job->scale, scale);
        }
    }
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
    return pose_skins(plan) && kiln_lod_plant(plan, settings) && simplify_all(plan) &&
           (!kiln_lod_balance(plan) || simplify_all(plan)) && commit(plan);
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
    // The switch point before the last is an impostor's, which the levels must do without: it may yet be skipped.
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
