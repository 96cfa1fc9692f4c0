// Levels of detail: poses the skins, simplifies the meshes, and lays the levels out.
#include "bake/lod/borders.h"
#include "bake/lod/plan.h"
#include "bake/lod/plants.h"
#include "bake/passes.h"
#include "gltf/channels.h"

// A ratio is a triangle budget for the whole file, which a few stalled meshes should not break.
static const double TOLERATED_EXCESS = 0.05;

static bool has_reached(const MeshJob *job, uint32_t level, bool only_leaves) {
    const PlantContext *plant = &job->levels.plant;
    const bool has_crown = plant->crown && !plant->shared_levels && kiln_box_longest_side(plant->crown) > 0;
    return !plant->has_levels && (has_crown || !only_leaves) && level < job->levels.level_count &&
           job->levels.levels[level].parts && job->levels.levels[level].stall == STALL_NONE;
}

// 0 when there is no need, or when it would take more than is fair to the other meshes.
static double undercut_needed(const LodPlan *plan, uint32_t level, bool only_leaves) {
    const double most = only_leaves ? KILN_MAX_LEAF_UNDERCUT : KILN_MAX_UNDERCUT;
    double budget = 0;
    double total = 0;
    double reached = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const MeshLevel *drawn = kiln_deepest_level(job, level + 1);
        const double full = (double)job->levels.triangles * job->instances;
        const double triangles =
            drawn ? (double)drawn->triangles * job->instances * kiln_fraction_kept(plan, job, drawn) : full;
        budget += full * plan->settings->lod.items[level];
        total += triangles;
        reached += has_reached(job, level, only_leaves) ? triangles : 0;
    }
    const double excess = total - budget * (1 + TOLERATED_EXCESS);
    return excess > 0 && excess <= reached * most ? KILN_MIN((total - budget) / reached, most) : 0;
}

// Where meshes stall, asks a little more of the others, if that brings the file to its ratio. Returns whether any job
// is to be run again; the rest are marked as done.
static bool balance(const LodPlan *plan) {
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].is_done = true;
    }
    bool any = false;
    for (uint32_t level = 0; level < plan->settings->lod.count; level++) {
        const bool only_leaves = undercut_needed(plan, level, false) == 0;
        const double undercut = undercut_needed(plan, level, only_leaves);
        for (MeshJob *job = plan->jobs; undercut > 0 && job < plan->jobs + plan->job_count; job++) {
            if (has_reached(job, level, only_leaves)) {
                job->levels.undercuts[level] = undercut;
                job->is_done = false;
                any = true;
            }
        }
    }
    return any;
}

const TableShape KILN_LODS_TABLE = {"lods", false, {"mesh", "name", "level", "triangles", "ratio", "error"}};

static int percent(double fraction) {
    return (int)(fraction * 100 + 0.5);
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
                  level->parts ? "" : ", and is dropped for keeping over 85% of the one before", explain(level->stall));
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
        const MeshLevels *mesh = is_stalled(plan, &job->levels, index) ? &job->levels : NULL;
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

static void report_stalls(const LodPlan *plan) {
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

// Lists the levels that the layout took.
static void report_levels(const LodPlan *plan) {
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        for (uint32_t i = 0; i < job->levels.level_count; i++) {
            list_level(plan, job, &job->levels.levels[i]);
        }
    }
}

typedef struct Posing {
    LodPlan *plan;
    Rig rig;
} Posing;

static Indices meshes_of_skin(const Posing *posing, uint32_t skin, Arena *arena) {
    const uint32_t *nodes = kiln_bucket(&posing->rig.nodes_of_skin, skin);
    Indices meshes = {.items = KILN_ALLOC(arena, uint32_t, kiln_bucket_size(&posing->rig.nodes_of_skin, skin))};
    for (uint32_t i = 0; meshes.items && i < kiln_bucket_size(&posing->rig.nodes_of_skin, skin); i++) {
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
        skin->poses = kiln_poses_sample(&posing->rig, (uint32_t)index, results);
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
    if (document->skins.count == 0) {
        return true;
    }
    Posing posing = {plan, plan->rig};
    return !plan->scratch.failed &&
           kiln_work_run(plan->work, &(Jobs){document->skins.count, pose_skin, .context = &posing}, &plan->scratch);
}

static bool simplify(void *context, size_t index, Arena *results) {
    const LodPlan *plan = context;
    MeshJob *job = &plan->jobs[index];
    job->levels.deformation.poses =
        job->skin == KILN_NONE || !plan->settings->lod_poses ? NULL : &plan->skins[job->skin].poses;
    return job->is_done || job->levels.plant.has_levels ||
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
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        MeshJob *job = plan->job_of_node[node];
        if (job) {
            const double scale = kiln_lod_scale(plan, node);
            job->scale = KILN_MAX(job->scale, scale);
        }
    }
    report_stalls(plan);
    if (!lay_out(plan) || !animate_level_meshes(plan)) {
        return false;
    }
    report_levels(plan);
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
    return pose_skins(plan) && kiln_lod_lock_borders(plan) && kiln_lod_importance_prepare(plan) &&
           kiln_lod_texture_detail_prepare(plan) && kiln_plants_prepare(plan, settings) && simplify_all(plan) &&
           (!balance(plan) || simplify_all(plan)) && kiln_plants_measure(plan) && commit(plan);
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
