#include "bake/lod/levels.h"

#include <string.h>

// Thousands of leaves or links are each smaller than the error, but a level without them is another object.
static const double MIN_AREA_KEPT = 0.7;

enum {
    FEWEST_AUTOMATIC_TRIANGLES = 64
};

// Each level is made from the one before, so a part that is gone stays gone.
typedef struct Descent {
    const LodSurface *surface;
    const Measure *measure;
    Arena *scratch;
    double area;
    double error_limit;
    double error; // of `triangles`
    Triangles triangles;
    size_t kept_triangles; // as they count against the next level: level 0 may have degenerate ones too
    Leaves *leaves;        // whose cards are not among `triangles`; NULL without any
    double leaf_error;
} Descent;

typedef struct Attempt {
    Triangles triangles;
    double error;
} Attempt;

// Errors of successive levels add as the simplifier's own do within one: in squares.
static Attempt attempt(const Descent *descent, Triangles from, size_t target, double limit, bool is_aggressive) {
    const Measure *measure = descent->measure;
    const double room = sqrt(KILN_MAX(limit * limit - descent->error * descent->error, 0));
    const SimplifyRequest request = {target, room * measure->overcount, measure->weights, is_aggressive};
    double error;
    const Triangles triangles = kiln_simplify(&measure->mesh, from, &request, descent->scratch, &error);
    error /= measure->overcount;
    return (Attempt){triangles, sqrt(descent->error * descent->error + error * error)};
}

static bool keeps_area(const Descent *descent, Triangles triangles) {
    return triangles.count &&
           kiln_triangles_area(descent->surface->positions, triangles) >= MIN_AREA_KEPT * descent->area;
}

// The fewest triangles that keep the area, among a gentle attempt and bold ones with less and less error.
static Attempt attempt_keeping_area(const Descent *descent, size_t target, double failed_error) {
    enum {
        MAX_ATTEMPTS = 5
    };
    const Attempt gentle = attempt(descent, descent->triangles, target, descent->error_limit, false);
    const Attempt best = keeps_area(descent, gentle.triangles) ? gentle : (Attempt){descent->triangles, descent->error};
    for (int i = 0; i < MAX_ATTEMPTS && best.triangles.count > target; i++) {
        const Attempt bold = attempt(descent, descent->triangles, target, failed_error * 0.7, true);
        if (keeps_area(descent, bold.triangles)) {
            return bold.triangles.count < best.triangles.count ? bold : best;
        }
        failed_error = bold.error;
    }
    return best;
}

static bool falls_short(size_t triangles, size_t asked) {
    return triangles > asked + asked / 10 + 2;
}

static Attempt descend(const Descent *descent, size_t target, size_t asked, Stall *stall) {
    Attempt result = attempt(descent, descent->triangles, target, descent->error_limit, true);
    const bool loses_area = !keeps_area(descent, result.triangles);
    result = loses_area ? attempt_keeping_area(descent, target, result.error) : result;
    if (falls_short(result.triangles.count, asked)) {
        const Attempt unbounded = loses_area ? result : attempt(descent, result.triangles, asked, INFINITY, false);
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
    Descent descent;
    Arena scratch;
    double ratio;
    size_t asked; // 0 when there is no such level
    size_t target;
    Attempt result;
    Stall stall;
    LeafLevel leaves;
} Step;

static Step plan_step(const Descent *descent, const kiln_bake_options *settings, const MeshLevels *mesh,
                      uint32_t level) {
    Step step = {.descent = *descent};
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
    step->descent.scratch = &step->scratch;
    step->result = descend(&step->descent, step->target, step->asked, &step->stall);
}

// Bark and leaves each keep the same share. Where the bark falls short, cards may be simplified further, but no more of
// them go.
static void take_plant_step(Step *step, Arena *results) {
    Descent *descent = &step->descent;
    descent->scratch = &step->scratch;
    const double bark_share = 1 - (double)descent->leaves->full_triangles / descent->surface->triangles.count;
    const size_t bark_target = (size_t)((double)step->target * bark_share);
    const size_t bark_asked = (size_t)((double)step->asked * bark_share);
    step->result = descent->triangles.count
                       ? descend(descent, KILN_MAX(bark_target, 1), KILN_MAX(bark_asked, 1), &step->stall)
                       : (Attempt){descent->triangles, 0};
    const double left = KILN_MAX((double)step->target - step->result.triangles.count,
                                 (double)(step->asked - bark_asked) * (1 - KILN_MAX_UNDERCUT));
    const size_t spare = step->asked - KILN_MIN(step->result.triangles.count, bark_asked);
    const LeafGoal goal = {KILN_MAX(spare, 1), KILN_MIN((size_t)left, spare), descent->error_limit};
    if (!step->scratch.failed) {
        step->leaves = kiln_leaves_thin(descent->leaves, goal, &step->scratch, results);
    }
    const bool is_short = falls_short(step->result.triangles.count + step->leaves.triangles.count, step->asked);
    step->stall = !is_short ? STALL_NONE : step->stall != STALL_NONE ? step->stall : STALL_LEAVES;
}

static const LevelPart *build_parts(const Descent *descent, const Step *step, Arena *results) {
    if (!descent->leaves) {
        return kiln_parts_build(descent->surface, step->result.triangles, NULL, NULL, results);
    }
    const Triangles bark = step->result.triangles;
    const Triangles cards = step->leaves.triangles;
    const Triangles all = {KILN_ALLOC(descent->scratch, uint32_t, ((size_t)bark.count + cards.count) * 3),
                           bark.count + cards.count};
    if (!all.indices) {
        return NULL;
    }
    memcpy(all.indices, bark.indices, (size_t)bark.count * 3 * sizeof(uint32_t));
    memcpy(all.indices + (size_t)bark.count * 3, cards.indices, (size_t)cards.count * 3 * sizeof(uint32_t));
    return kiln_parts_build(descent->surface, all, descent->leaves->cards.card_of, step->leaves.growths, results);
}

// Returns whether to go on.
static bool record_step(Descent *descent, Step *step, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    kiln_arena_adopt(descent->scratch, &step->scratch);
    if (descent->scratch->failed) {
        return false;
    }
    MeshLevel *level = &mesh->levels[mesh->level_count++];
    const double error = KILN_MAX(step->result.error, descent->error);
    descent->leaf_error = KILN_MAX(step->leaves.error, descent->leaf_error);
    *level = (MeshLevel){step->ratio, (size_t)step->result.triangles.count + step->leaves.triangles.count,
                         KILN_MAX(error, descent->leaf_error), .stall = step->stall};
    if ((double)level->triangles <= (double)descent->kept_triangles * KILN_MAX_KEPT) {
        level->parts = build_parts(descent, step, results);
        descent->kept_triangles = level->triangles;
        descent->triangles = step->result.triangles;
        descent->error = error;
    }
    return !settings->lod_auto || (level->parts && level->stall == STALL_NONE);
}

// A mesh that is most of its file would leave the other threads idle, so its first two levels are both made from level
// 0, at once. The second is made again from the first if it has brought a part back.
static bool take_two_steps(Descent *descent, Pool *pool, const kiln_bake_options *settings, MeshLevels *mesh,
                           Arena *results) {
    Step steps[] = {plan_step(descent, settings, mesh, 0), plan_step(descent, settings, mesh, 1)};
    if (!mesh->is_dominant || descent->leaves || steps[1].asked == 0) {
        return true;
    }
    kiln_pool_for(pool, KILN_COUNT_OF(steps), take_step, steps);
    const bool goes_on = record_step(descent, &steps[0], settings, mesh, results);
    if (goes_on && !steps[1].scratch.failed &&
        kiln_has_only_parts_of(&descent->measure->mesh, descent->surface->triangles, descent->triangles,
                               steps[1].result.triangles, descent->scratch)) {
        return record_step(descent, &steps[1], settings, mesh, results);
    }
    kiln_arena_adopt(descent->scratch, &steps[1].scratch);
    return goes_on;
}

static void make_levels(Descent *descent, Pool *pool, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    mesh->level_count = 0;
    for (bool goes_on = take_two_steps(descent, pool, settings, mesh, results); goes_on;) {
        Step step = plan_step(descent, settings, mesh, mesh->level_count);
        if (step.asked && descent->leaves) {
            take_plant_step(&step, results);
        } else if (step.asked) {
            take_step(&step, 0);
        }
        goes_on = step.asked && record_step(descent, &step, settings, mesh, results);
    }
}

bool kiln_simplify_mesh(Pool *pool, const Document *document, const kiln_bake_options *settings, MeshLevels *mesh,
                        Arena *results) {
    Arena scratch = {0};
    LodSurface surface;
    Measure measure;
    if (kiln_surface_build(document, &document->meshes.items[mesh->mesh], &scratch, &surface) &&
        surface.triangles.count && kiln_measure_build(&surface, mesh->deformation, &scratch, &measure)) {
        mesh->bounds = surface.bounds;
        Triangles rest = surface.triangles;
        Leaves leaves = kiln_leaves_find(pool, &surface, &measure, &mesh->planting, &rest, &scratch, results);
        Descent descent = {&surface,
                           &measure,
                           &scratch,
                           kiln_triangles_area(surface.positions, rest),
                           settings->lod_error * kiln_box_longest_side(&surface.bounds),
                           .triangles = rest,
                           .kept_triangles = mesh->triangles,
                           .leaves = leaves.cards.count ? &leaves : NULL};
        if (!scratch.failed) {
            make_levels(&descent, pool, settings, mesh, results);
        }
    }
    return kiln_arena_finish(&scratch);
}
