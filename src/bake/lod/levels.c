// Simplifies one mesh to each ratio in turn. A level backs off where it would pass the error limit or lose too much
// area, and records why it stalled.
#include "bake/lod/levels.h"

#include "bake/lod/plant_levels.h"

#include <assert.h>
#include <string.h>

// Thousands of leaves or links are each smaller than the error, but a level without them is another object.
static const double MIN_AREA_KEPT = 0.7;

enum {
    FEWEST_AUTOMATIC_TRIANGLES = 64
};

// Each level is made from the one before, so a part that is gone stays gone.
typedef struct LevelBuilder {
    const LodSurface *surface;
    const ErrorMetric *metric;
    Arena *scratch;
    double area;
    double error_limit;
    double error; // of `triangles`
    Triangles triangles;
    size_t kept_triangles; // as they count against the next level: level 0 may have degenerate ones too
    Leaves *leaves;        // whose cards are not among `triangles`; NULL without any
    double leaf_error;
} LevelBuilder;

typedef struct Attempt {
    Triangles triangles;
    double error;
} Attempt;

// Errors of successive levels add as the simplifier's own do within one: in squares.
static Attempt attempt(const LevelBuilder *builder, Triangles from, size_t target, double limit, bool is_aggressive) {
    assert(builder->metric->overcount >= 1);
    const ErrorMetric *metric = builder->metric;
    const double room = sqrt(KILN_MAX(limit * limit - builder->error * builder->error, 0));
    const SimplifyRequest request = {target, room * metric->overcount, metric->weights, is_aggressive};
    double error;
    const Triangles triangles = kiln_simplify(&metric->mesh, from, &request, builder->scratch, &error);
    error /= metric->overcount;
    return (Attempt){triangles, sqrt(builder->error * builder->error + error * error)};
}

static bool keeps_area(const LevelBuilder *builder, Triangles triangles) {
    return triangles.count &&
           kiln_triangles_area(builder->surface->positions, triangles) >= MIN_AREA_KEPT * builder->area;
}

// The fewest triangles that keep the area, among a gentle attempt and bold ones with less and less error.
static Attempt attempt_keeping_area(const LevelBuilder *builder, size_t target, double failed_error) {
    enum {
        MAX_ATTEMPTS = 5
    };
    const Attempt gentle = attempt(builder, builder->triangles, target, builder->error_limit, false);
    const Attempt best = keeps_area(builder, gentle.triangles) ? gentle : (Attempt){builder->triangles, builder->error};
    for (int i = 0; i < MAX_ATTEMPTS && best.triangles.count > target; i++) {
        const Attempt aggressive = attempt(builder, builder->triangles, target, failed_error * 0.7, true);
        if (keeps_area(builder, aggressive.triangles)) {
            return aggressive.triangles.count < best.triangles.count ? aggressive : best;
        }
        failed_error = aggressive.error;
    }
    return best;
}

static bool falls_short(size_t triangles, size_t asked) {
    return triangles > asked + asked / 10 + 2;
}

static Attempt simplify_to(const LevelBuilder *builder, size_t target, size_t asked, Stall *stall) {
    Attempt result = attempt(builder, builder->triangles, target, builder->error_limit, true);
    const bool loses_area = !keeps_area(builder, result.triangles);
    result = loses_area ? attempt_keeping_area(builder, target, result.error) : result;
    if (falls_short(result.triangles.count, asked)) {
        const Attempt unbounded = loses_area ? result : attempt(builder, result.triangles, asked, INFINITY, false);
        const bool would_go_on = unbounded.triangles.count < (result.triangles.count + asked) / 2;
        *stall = loses_area ? STALL_AREA : would_go_on ? STALL_ERROR : STALL_SEAMS;
    }
    return result;
}

static uint32_t max_levels(const kiln_bake_options *settings) {
    return !settings->lod_auto            ? (uint32_t)settings->lod.count
           : settings->lod_coverage.count ? (uint32_t)settings->lod_coverage.count - 1
                                          : KILN_MAX_LEVELS;
}

typedef struct Step {
    LevelBuilder builder;
    Arena scratch;
    double ratio;
    size_t asked; // 0 when there is no such level
    size_t target;
    Attempt result;
    Stall stall;
    LeafLevel leaves;
} Step;

static Step plan_step(const LevelBuilder *builder, const kiln_bake_options *settings, const MeshLevels *mesh,
                      uint32_t level) {
    Step step = {.builder = *builder};
    if (level < KILN_MIN(max_levels(settings), mesh->max_count)) {
        step.ratio = settings->lod_auto ? 1.0 / (2U << level) : settings->lod.items[level];
        step.asked = KILN_MAX((size_t)((double)mesh->triangles * step.ratio), 1);
        step.target = KILN_MAX((size_t)((double)step.asked * (1 - mesh->undercuts[level])), 1);
        step.asked = settings->lod_auto && step.asked < FEWEST_AUTOMATIC_TRIANGLES ? 0 : step.asked;
    }
    return step;
}

static void take_step(void *steps, size_t index) {
    Step *step = (Step *)steps + index;
    step->builder.scratch = &step->scratch;
    step->result = simplify_to(&step->builder, step->target, step->asked, &step->stall);
}

static void take_plant_step(Step *step, Arena *results) {
    LevelBuilder *builder = &step->builder;
    builder->scratch = &step->scratch;
    const Leaves *leaves = builder->leaves;
    step->result = builder->triangles.count ? simplify_to(builder, kiln_bark_goal(leaves, step->target),
                                                          kiln_bark_goal(leaves, step->asked), &step->stall)
                                            : (Attempt){builder->triangles, 0};
    if (!step->scratch.failed) {
        const PlantGoal goal = {step->asked, step->target, step->result.triangles.count};
        step->leaves = kiln_leaves_next_level(builder->leaves, goal, &step->scratch, results);
    }
    const bool is_short = falls_short(step->result.triangles.count + step->leaves.triangles.count, step->asked);
    step->stall = !is_short ? STALL_NONE : step->stall != STALL_NONE ? step->stall : STALL_LEAVES;
}

static const LevelPart *build_parts(const LevelBuilder *builder, const Step *step, Arena *results) {
    return builder->leaves ? kiln_plant_parts_build(builder->leaves, step->result.triangles, &step->leaves,
                                                    builder->scratch, results)
                           : kiln_parts_build(builder->surface, step->result.triangles, NULL, NULL, results);
}

// Returns whether to go on.
static bool record_step(LevelBuilder *builder, Step *step, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    assert(mesh->level_count < KILN_MAX_LEVELS);
    kiln_arena_adopt(builder->scratch, &step->scratch);
    if (builder->scratch->failed) {
        return false;
    }
    MeshLevel *level = &mesh->levels[mesh->level_count++];
    const double error = KILN_MAX(step->result.error, builder->error);
    builder->leaf_error = KILN_MAX(step->leaves.error, builder->leaf_error);
    *level = (MeshLevel){step->ratio, (size_t)step->result.triangles.count + step->leaves.triangles.count,
                         KILN_MAX(error, builder->leaf_error), .stall = step->stall};
    if ((double)level->triangles <= (double)builder->kept_triangles * KILN_MAX_KEPT) {
        level->parts = build_parts(builder, step, results);
        builder->kept_triangles = level->triangles;
        builder->triangles = step->result.triangles;
        builder->error = error;
    }
    return !settings->lod_auto || (level->parts && level->stall == STALL_NONE);
}

// A mesh that is most of its file would leave the other threads idle, so its first two levels are both made from level
// 0, at once. The second is made again from the first if it has brought a part back.
static bool take_two_steps(LevelBuilder *builder, Pool *pool, const kiln_bake_options *settings, MeshLevels *mesh,
                           Arena *results) {
    Step steps[] = {plan_step(builder, settings, mesh, 0), plan_step(builder, settings, mesh, 1)};
    if (!mesh->is_dominant || builder->leaves || steps[1].asked == 0) {
        return true;
    }
    kiln_pool_for(pool, KILN_COUNT_OF(steps), take_step, steps);
    const bool goes_on = record_step(builder, &steps[0], settings, mesh, results);
    if (goes_on && !steps[1].scratch.failed &&
        kiln_has_only_parts_of(&builder->metric->mesh, builder->surface->triangles, builder->triangles,
                               steps[1].result.triangles, builder->scratch)) {
        return record_step(builder, &steps[1], settings, mesh, results);
    }
    kiln_arena_adopt(builder->scratch, &steps[1].scratch);
    return goes_on;
}

static void make_levels(LevelBuilder *builder, Pool *pool, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    mesh->level_count = 0;
    for (bool goes_on = take_two_steps(builder, pool, settings, mesh, results); goes_on;) {
        Step step = plan_step(builder, settings, mesh, mesh->level_count);
        if (step.asked && builder->leaves) {
            take_plant_step(&step, results);
        } else if (step.asked) {
            take_step(&step, 0);
        }
        goes_on = step.asked && record_step(builder, &step, settings, mesh, results);
    }
}

bool kiln_simplify_mesh(Pool *pool, const Document *document, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    Arena scratch = {0};
    LodSurface surface;
    ErrorMetric metric;
    if (kiln_surface_build(document, &document->meshes.items[mesh->mesh], &scratch, &surface) &&
        surface.triangles.count && kiln_metric_build(&surface, mesh->deformation, &scratch, &metric)) {
        mesh->bounds = surface.bounds;
        Triangles rest = surface.triangles;
        Leaves leaves = kiln_leaves_find(pool, &surface, &metric, &mesh->plant, &rest, &scratch, results);
        LevelBuilder builder = {&surface,
                                &metric,
                                &scratch,
                                kiln_triangles_area(surface.positions, rest),
                                settings->lod_error * kiln_box_longest_side(&surface.bounds),
                                .triangles = rest,
                                .kept_triangles = mesh->triangles,
                                .leaves = leaves.cards.count ? &leaves : NULL};
        if (!scratch.failed) {
            make_levels(&builder, pool, settings, mesh, results);
        }
    }
    return kiln_arena_finish(&scratch);
}
