// --simplify: reduces level 0 itself. The meshes share the triangles so that one more would save the same error in
// each.
#include "bake/lod/plan.h"
#include "bake/passes.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/scene_stats.h"

// In the extras of the file. A ratio would otherwise apply again with each bake.
#define RECORD "simplified"

// A mesh is surveyed down to this fraction of the ratio that was asked for.
static const double SMALLEST_FRACTION = 0.05;

static const TableShape SIMPLIFIED_TABLE = {
    "simplified", false, {"mesh", "name", "trianglesBefore", "trianglesAfter", "error"}};

// A job's one level is its result. Its `asked_ratio` is set before the job runs.
static size_t goal_of(const MeshJob *job) {
    return KILN_MAX((size_t)((double)job->levels.triangles * job->levels.levels[0].asked_ratio), 1);
}

static void reduce_surface(const LodSurface *surface, const ErrorMetric *metric, Simplifier *simplifier,
                           SimplifyGoal goal, MeshJob *job, Arena *scratch, Arena *results) {
    const Simplified result = kiln_simplifier_reduce(simplifier, goal, scratch);
    if (!scratch->failed) {
        MeshLevel *level = &job->levels.levels[0];
        level->triangles = result.triangles.count;
        level->error = result.error;
        level->stall = kiln_falls_short(level->triangles, goal.triangles) ? kiln_stall_of(result.stop) : STALL_NONE;
        level->parts = level->triangles < job->levels.triangles
                           ? kiln_parts_build(surface, metric, &result, NULL, NULL, results)
                           : NULL;
    }
}

// A job that has a curve is a survey.
static bool run_job(void *context, size_t index, Arena *results) {
    const LodPlan *plan = context;
    MeshJob *job = &plan->jobs[index];
    Arena scratch = {0};
    LodSurface surface;
    ErrorMetric metric;
    if (!job->is_done && goal_of(job) < job->levels.triangles &&
        kiln_surface_build(plan->document, &plan->document->meshes.items[job->levels.mesh], VERTICES_FITTED, &scratch,
                           &surface) &&
        surface.triangles.count && kiln_metric_build(&surface, &job->levels.context, &scratch, &metric)) {
        Simplifier *simplifier = kiln_simplifier_create(plan->work->pool, &metric.mesh, surface.triangles);
        scratch.failed = !simplifier;
        const SimplifyGoal goal = {goal_of(job), plan->settings->lod_error * metric.size, VERTICES_FITTED};
        if (simplifier && job->curve) {
            scratch.failed = !kiln_simplifier_survey(simplifier, goal, job->curve);
        } else if (simplifier) {
            reduce_surface(&surface, &metric, simplifier, goal, job, &scratch, results);
        }
        kiln_simplifier_destroy(simplifier);
    }
    return kiln_arena_finish(&scratch);
}

// `cost` is the logarithm of one in metres, and the curve is taken to be straight between its steps.
static double triangles_at(const MeshJob *job, const CostCurve *curve, double cost) {
    const double own_cost = cost - 4 * log2(job->scale);
    double triangles = (double)job->levels.triangles;
    for (uint32_t i = 0; i < curve->count; i++) {
        const double end = log2(curve->steps[i].cost);
        const double start = i ? log2(curve->steps[i - 1].cost) : end - 4;
        triangles +=
            (curve->steps[i].triangles - triangles) * KILN_MIN(KILN_MAX((own_cost - start) / (end - start), 0), 1);
    }
    return triangles;
}

// Sets the ratios of the jobs that are not done, by bisection on the cost.
static void share_triangles(const LodPlan *plan, const CostCurve *curves, double budget) {
    double low = -1024;
    double high = 1024;
    for (int step = 0; step < 24; step++) {
        const double middle = (low + high) / 2;
        double total = 0;
        for (uint32_t i = 0; i < plan->job_count; i++) {
            const MeshJob *job = &plan->jobs[i];
            total += job->instances *
                     (job->is_done ? (double)job->levels.levels[0].triangles : triangles_at(job, &curves[i], middle));
        }
        *(total > budget ? &low : &high) = middle;
    }
    for (uint32_t i = 0; i < plan->job_count; i++) {
        MeshJob *job = &plan->jobs[i];
        if (!job->is_done) {
            job->levels.levels[0].asked_ratio = triangles_at(job, &curves[i], high) / (double)job->levels.triangles;
        }
    }
}

static double total_triangles(const LodPlan *plan) {
    double total = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        total += (double)job->levels.levels[0].triangles * job->instances;
    }
    return total;
}

// A survey does not measure, so a mesh can stop above its share. The others then make up for it.
static bool reduce_together(LodPlan *plan, double budget) {
    enum {
        MAX_SHARINGS = 3
    };
    CostCurve *curves = KILN_ZEROED(&plan->scratch, CostCurve, plan->job_count);
    for (uint32_t i = 0; curves && i < plan->job_count; i++) {
        plan->jobs[i].curve = &curves[i];
        plan->jobs[i].levels.levels[0].asked_ratio *= SMALLEST_FRACTION;
    }
    bool ok = curves && kiln_lod_run_jobs(plan, run_job, &plan->scratch);
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].curve = NULL;
    }
    bool has_stopped = true;
    for (int sharing = 0; ok && has_stopped && sharing < MAX_SHARINGS && total_triangles(plan) > budget; sharing++) {
        share_triangles(plan, curves, budget);
        ok = kiln_lod_run_jobs(plan, run_job, kiln_document_arena(plan->document));
        has_stopped = false;
        for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
            has_stopped |= !job->is_done && job->levels.levels[0].triangles > goal_of(job);
            job->is_done = job->levels.levels[0].triangles > goal_of(job);
        }
    }
    return ok;
}

// A mesh changes for all its nodes, so one that a node must keep as it is stays. Returns the triangles that are drawn.
static double start_jobs(LodPlan *plan) {
    const Document *document = plan->document;
    bool *is_kept = KILN_ZEROED(&plan->scratch, bool, document->meshes.count);
    double drawn = 0;
    for (uint32_t i = 0; is_kept && i < plan->scene.hierarchy.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (node->mesh != KILN_NONE) {
            is_kept[node->mesh] |= !plan->job_of_node[i];
        }
        if (kiln_lod_is_drawn(plan, i)) {
            drawn += (double)kiln_mesh_triangle_count(document, &document->meshes.items[node->mesh]) *
                     kiln_instance_count(document, node);
        }
    }
    for (MeshJob *job = plan->jobs; is_kept && job < plan->jobs + plan->job_count; job++) {
        job->levels.levels[0].triangles = job->levels.triangles;
        job->is_done = is_kept[job->levels.mesh];
        if (job->is_done) {
            kiln_diagnose(plan->work->report, CODE_LOD_SKIPPED, kiln_place(document, KIND_MESH, job->levels.mesh),
                          "it is not simplified, as a node that is exempt has it too");
        }
    }
    return drawn;
}

static void replace_mesh(const LodPlan *plan, MeshJob *job) {
    Document *document = plan->document;
    MeshLevel *level = &job->levels.levels[0];
    const uint32_t index = job->levels.mesh;
    kiln_parts_extend_mesh(document, index, &level->parts, 1);
    if (kiln_document_arena(document)->failed) {
        return;
    }
    const Mesh made = kiln_parts_make_mesh(document, index, level->parts, NULL, 0);
    document->meshes.items[index].primitives = made.primitives;
    document->meshes.items[index].primitive_count = made.primitive_count;
    // Charts whose outlines have changed may touch, so --lightmap-uv must not take them to be current.
    json_object_del(kiln_own_extra(document->rest, "lightmap"), "digest");
    kiln_report_add_row(plan->work->report, &SIMPLIFIED_TABLE,
                        (const Cell[]){KILN_NUMBER(index), KILN_TEXT(kiln_place(document, KIND_MESH, index).name),
                                       KILN_NUMBER(job->levels.triangles), KILN_NUMBER(level->triangles),
                                       KILN_NUMBER(level->error * job->scale)});
}

// The mesh that keeps the most triangles says why.
static void report_stall(const LodPlan *plan, double triangles, double asked) {
    const MeshLevel *largest = NULL;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const MeshLevel *level = &job->levels.levels[0];
        largest = !largest || level->triangles > largest->triangles ? level : largest;
    }
    const bool is_exempt = !largest || total_triangles(plan) <= triangles - asked;
    kiln_diagnose(plan->work->report, CODE_LOD_STALLED, KILN_WHOLE_FILE,
                  "--simplify leaves %.0f triangles, and not %.0f: %s", triangles, asked,
                  is_exempt ? "the meshes that are not simplified have as many"
                            : kiln_lod_explain(largest->stall == STALL_NONE ? STALL_ERROR : largest->stall));
}

static bool reduce(LodPlan *plan, double drawn, double asked) {
    const double exempt = drawn - total_triangles(plan);
    const double budget = KILN_MAX(asked - exempt, 1);
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        // Half a triangle keeps rounding from taking a whole one.
        job->levels.levels[0].asked_ratio = (budget + 0.5) / (drawn - exempt);
    }
    Arena *arena = kiln_document_arena(plan->document);
    if (!kiln_lod_prepare_jobs(plan) ||
        !(plan->job_count > 1 ? reduce_together(plan, budget) : kiln_lod_run_jobs(plan, run_job, arena))) {
        return false;
    }
    for (MeshJob *job = plan->jobs; !arena->failed && job < plan->jobs + plan->job_count; job++) {
        if (job->levels.levels[0].parts) {
            replace_mesh(plan, job);
        }
    }
    if (exempt + total_triangles(plan) > asked * 1.01 + 2) {
        report_stall(plan, exempt + total_triangles(plan), asked);
    }
    return !arena->failed;
}

bool kiln_pass_simplify(const Work *work, const BakeSettings *settings, Document *document) {
    const double request = settings->options.simplify;
    if (json_number_value(kiln_own_extra(document->rest, RECORD)) == request) {
        kiln_diagnose(work->report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE,
                      "nothing is simplified: the file comes from a bake with the same --simplify");
        return true;
    }
    LodPlan plan = {work, &settings->options, document, .reduces = true};
    bool ok = kiln_lod_plan(&plan, settings);
    const double drawn = ok ? start_jobs(&plan) : 0;
    const double asked = request < 1 ? KILN_MAX(floor(drawn * request), 1) : request;
    ok &= !plan.scratch.failed;
    if (ok && asked < drawn && settings->options.dry_run) {
        kiln_list_step(work->report, "simplify", KILN_WHOLE_FILE, "from %.0f triangles to about %.0f", drawn, asked);
    } else if (ok && asked < drawn) {
        ok = reduce(&plan, drawn, asked);
        kiln_own_extra_set(document->storage, &document->rest, RECORD, json_real(request));
    }
    kiln_arena_free(&plan.scratch);
    return ok && !kiln_document_arena(document)->failed;
}
