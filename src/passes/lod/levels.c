#include "passes/lod/levels.h"

// Thousands of leaves or links are each smaller than the error, but a level without them is another object.
static const double LEAST_AREA_KEPT = 0.7;

enum {
    FEWEST_AUTOMATIC_TRIANGLES = 64
};

// Each level is made from the one before, so a part that is gone stays gone.
typedef struct Descent {
    const Surface *surface;
    const Measure *measure;
    Arena *scratch;
    double area;
    double error_limit;
    double error; // of `triangles`
    Triangles triangles;
} Descent;

typedef struct Attempt {
    Triangles triangles;
    double error;
} Attempt;

// Errors of successive levels add as the simplifier's own do within one: in squares.
static Attempt attempt(const Descent *descent, Triangles from, size_t target, double limit, bool is_bold) {
    const Measure *measure = descent->measure;
    const double room = sqrt(KILN_MAX(limit * limit - descent->error * descent->error, 0));
    const SimplifyRequest request = {target, room * measure->overcount, measure->weights, is_bold};
    double error;
    const Triangles triangles = kiln_simplify(&measure->mesh, from, &request, descent->scratch, &error);
    error /= measure->overcount;
    return (Attempt){triangles, sqrt(descent->error * descent->error + error * error)};
}

static bool keeps_area(const Descent *descent, Triangles triangles) {
    return triangles.count &&
           kiln_triangles_area(descent->surface->positions, triangles) >= LEAST_AREA_KEPT * descent->area;
}

// The fewest triangles that keep the area, among a gentle attempt and bold ones with less and less error.
static Attempt attempt_keeping_area(const Descent *descent, size_t target, double failed_error) {
    enum {
        MOST_ATTEMPTS = 5
    };
    const Attempt gentle = attempt(descent, descent->triangles, target, descent->error_limit, false);
    const Attempt best = keeps_area(descent, gentle.triangles) ? gentle : (Attempt){descent->triangles, descent->error};
    for (int i = 0; i < MOST_ATTEMPTS && best.triangles.count > target; i++) {
        const Attempt bold = attempt(descent, descent->triangles, target, failed_error * 0.7, true);
        if (keeps_area(descent, bold.triangles)) {
            return bold.triangles.count < best.triangles.count ? bold : best;
        }
        failed_error = bold.error;
    }
    return best;
}

static Attempt descend(const Descent *descent, size_t target, size_t asked, Stall *stall) {
    Attempt result = attempt(descent, descent->triangles, target, descent->error_limit, true);
    const bool loses_area = !keeps_area(descent, result.triangles);
    result = loses_area ? attempt_keeping_area(descent, target, result.error) : result;
    if (result.triangles.count > asked + asked / 10 + 2) {
        const Attempt unbounded = loses_area ? result : attempt(descent, result.triangles, asked, INFINITY, false);
        const bool would_go_on = unbounded.triangles.count < (result.triangles.count + asked) / 2;
        *stall = loses_area ? STALL_AREA : would_go_on ? STALL_ERROR : STALL_SEAMS;
    }
    return result;
}

static uint32_t most_levels(const LodSettings *settings) {
    return !settings->automatic       ? settings->ratios.count
           : settings->coverage.count ? settings->coverage.count - 1
                                      : KILN_MOST_LEVELS;
}

static void make_levels(Descent *descent, const LodSettings *settings, MeshLevels *mesh, Arena *results) {
    size_t before = mesh->triangles;
    mesh->level_count = 0;
    for (uint32_t i = 0; i < most_levels(settings) && !descent->scratch->failed; i++) {
        Level level = {.asked_ratio = settings->automatic ? 1.0 / (2U << i) : settings->ratios.items[i]};
        const size_t target = KILN_MAX((size_t)((double)mesh->triangles * level.asked_ratio), 1);
        if (settings->automatic && target < FEWEST_AUTOMATIC_TRIANGLES) {
            return;
        }
        const Attempt result =
            descend(descent, KILN_MAX((size_t)((double)target * (1 - mesh->undercuts[i])), 1), target, &level.stall);
        level.triangles = result.triangles.count;
        level.error = result.error;
        if ((double)level.triangles <= (double)before * KILN_MOST_KEPT) {
            level.parts = kiln_parts_build(descent->surface, result.triangles, results);
            before = level.triangles;
            descent->triangles = result.triangles;
            descent->error = result.error;
        }
        mesh->levels[mesh->level_count++] = level;
        if (settings->automatic && (!level.parts || level.stall != STALL_NONE)) {
            return;
        }
    }
}

bool kiln_simplify_mesh(const Document *document, const LodSettings *settings, MeshLevels *mesh, Arena *results) {
    Arena scratch = {0};
    Surface surface;
    Measure measure;
    if (kiln_surface_build(document, &document->meshes.items[mesh->mesh], &scratch, &surface) &&
        surface.triangles.count && kiln_measure_build(&surface, mesh->deformation, &scratch, &measure)) {
        mesh->bounds = surface.bounds;
        Descent descent = {&surface,
                           &measure,
                           &scratch,
                           kiln_triangles_area(surface.positions, surface.triangles),
                           settings->error * kiln_box_longest_side(&surface.bounds),
                           .triangles = surface.triangles};
        make_levels(&descent, settings, mesh, results);
    }
    const bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}
