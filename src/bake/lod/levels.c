// Simplifies one mesh to each ratio in turn, and records why a level stalled.
#include "bake/lod/levels.h"

#include "bake/lod/plant_levels.h"

#include <assert.h>

// --lod auto stops at the first for the whole file, of which each mesh has its fraction, or at the second for one mesh.
enum {
    FEWEST_AUTOMATIC_TRIANGLES = 64,
    FEWEST_AUTOMATIC_MESH_TRIANGLES = 8,
};

// Each level is made from the one before, so a part that is gone stays gone.
typedef struct LevelBuilder {
    const LodSurface *surface;
    const ErrorMetric *metric;
    Simplifier *simplifier; // NULL when the mesh is all leaves
    VertexUse use;
    double error;          // of the last level that was kept
    size_t kept_triangles; // as they count against the next level: level 0 may have degenerate ones too
    Leaves *leaves;        // whose cards the simplifier does not have; NULL without any
    Arena *scratch;
} LevelBuilder;

typedef struct Step {
    double ratio;
    size_t asked; // 0 when there is no such level
    size_t target;
    double error_limit;
} Step;

static uint32_t max_levels(const kiln_bake_options *settings) {
    return !settings->lod_auto            ? (uint32_t)settings->lod.count
           : settings->lod_coverage.count ? (uint32_t)settings->lod_coverage.count - 1
                                          : KILN_MAX_LEVELS;
}

static Step plan_step(const kiln_bake_options *settings, const MeshLevels *mesh, double size, uint32_t level) {
    Step step = {.error_limit = settings->lod_error * size};
    if (level < KILN_MIN(max_levels(settings), mesh->max_count)) {
        step.ratio = settings->lod_auto ? 1.0 / (2U << level) : settings->lod.items[level];
        step.asked = KILN_MAX((size_t)((double)mesh->triangles * step.ratio), 1);
        step.target = KILN_MAX((size_t)((double)step.asked * (1 - mesh->undercuts[level])), 1);
        step.error_limit =
            mesh->error_caps[level] > 0 ? KILN_MIN(mesh->error_caps[level], step.error_limit) : step.error_limit;
        const double fewest = KILN_MAX(FEWEST_AUTOMATIC_TRIANGLES * mesh->fraction, FEWEST_AUTOMATIC_MESH_TRIANGLES);
        step.asked = settings->lod_auto && (double)step.asked < fewest ? 0 : step.asked;
    }
    return step;
}

bool kiln_falls_short(size_t triangles, size_t asked) {
    return triangles > asked + asked / 10 + 2;
}

Stall kiln_stall_of(SimplifyStop stop) {
    return stop == SIMPLIFY_ERROR    ? STALL_ERROR
           : stop == SIMPLIFY_AREA   ? STALL_AREA
           : stop == SIMPLIFY_LOCKED ? STALL_LOCKED
                                     : STALL_LEAVES;
}

// Check the builder's arena afterwards.
static MeshLevel make_level(LevelBuilder *builder, Step step, Arena *results) {
    Arena scratch = {0};
    Leaves *leaves = builder->leaves;
    const size_t target = leaves ? kiln_bark_goal(leaves, step.target) : step.target;
    const Simplified solid =
        builder->simplifier ? kiln_simplifier_reduce(builder->simplifier,
                                                     (SimplifyGoal){target, step.error_limit, builder->use}, &scratch)
                            : (Simplified){0};
    LeafLevel cards = {0};
    if (leaves && !scratch.failed) {
        const PlantGoal goal = {step.asked, step.target, solid.triangles.count};
        cards = kiln_leaves_next_level(leaves, goal, builder->scratch, results);
    }
    MeshLevel level = {step.ratio, (size_t)solid.triangles.count + cards.triangles.count,
                       .error = KILN_MAX(KILN_MAX(solid.error, cards.error), builder->error)};
    if (kiln_falls_short(level.triangles, step.asked)) {
        const bool bark_is_short =
            !leaves || kiln_falls_short(solid.triangles.count, kiln_bark_goal(leaves, step.asked));
        level.stall = bark_is_short ? kiln_stall_of(solid.stop) : STALL_LEAVES;
    }
    if (!scratch.failed && !builder->scratch->failed &&
        (double)level.triangles <= (double)builder->kept_triangles * KILN_MAX_KEPT) {
        level.parts = leaves ? kiln_plant_parts_build(leaves, &solid, &cards, &scratch, results)
                             : kiln_parts_build(builder->surface, builder->metric, &solid, NULL, NULL, results);
        builder->kept_triangles = level.triangles;
        builder->error = level.error;
    }
    builder->scratch->failed |= !kiln_arena_finish(&scratch);
    return level;
}

static void make_levels(LevelBuilder *builder, const kiln_bake_options *settings, MeshLevels *mesh, Arena *results) {
    mesh->level_count = 0;
    for (bool goes_on = true; goes_on && !builder->scratch->failed;) {
        const Step step = plan_step(settings, mesh, builder->metric->size, mesh->level_count);
        if (step.asked == 0) {
            return;
        }
        assert(mesh->level_count < KILN_MAX_LEVELS);
        const MeshLevel level = mesh->levels[mesh->level_count++] = make_level(builder, step, results);
        goes_on = !settings->lod_auto || (level.parts && level.stall == STALL_NONE);
    }
}

static bool has_own_file(const kiln_bake_options *settings) {
    return settings->lod_style == KILN_LOD_STYLE_FILES;
}

// A level has vertices of its own in a file of its own, and where its faces need new normals.
static VertexUse vertex_use(const LodSurface *surface, const kiln_bake_options *settings) {
    bool is_faceted = true;
    for (uint32_t p = 0; p < surface->soup.mesh->primitive_count; p++) {
        is_faceted &= surface->is_faceted[p] || surface->soup.patches[p].sources.count == 0;
    }
    return is_faceted || has_own_file(settings) ? VERTICES_FITTED : VERTICES_SHARED;
}

bool kiln_simplify_mesh(Pool *pool, const Document *document, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    Arena scratch = {0};
    LodSurface surface;
    ErrorMetric metric;
    if (kiln_surface_build(document, &document->meshes.items[mesh->mesh],
                           has_own_file(settings) ? VERTICES_FITTED : VERTICES_SHARED, &scratch, &surface) &&
        surface.triangles.count && kiln_metric_build(&surface, &mesh->context, &scratch, &metric)) {
        mesh->bounds = surface.bounds;
        Triangles rest = surface.triangles;
        Leaves leaves = kiln_leaves_find(pool, &surface, &metric, &mesh->plant, &rest, &scratch, results);
        LevelBuilder builder = {&surface,
                                &metric,
                                .use = leaves.cards.count ? VERTICES_SHARED : vertex_use(&surface, settings),
                                .kept_triangles = mesh->triangles,
                                leaves.cards.count ? &leaves : NULL,
                                &scratch};
        if (!scratch.failed && rest.count) {
            builder.simplifier = kiln_simplifier_create(pool, &metric.mesh, rest);
            scratch.failed = !builder.simplifier;
        }
        make_levels(&builder, settings, mesh, results);
        kiln_simplifier_destroy(builder.simplifier);
    }
    return kiln_arena_finish(&scratch);
}

void kiln_extend_level_0(Document *document, const MeshLevels *mesh) {
    LevelPart *levels[KILN_MAX_LEVELS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        levels[count] = mesh->levels[i].parts;
        count += mesh->levels[i].parts != NULL;
    }
    kiln_parts_extend_mesh(document, mesh->mesh, levels, count);
}
