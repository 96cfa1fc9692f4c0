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

static Attempt attempt_gently(const Descent *descent, size_t target) {
    enum {
        MOST_ATTEMPTS = 4
    };
    double limit = descent->error_limit;
    for (int i = 0; i < MOST_ATTEMPTS; i++) {
        const Attempt gentle = attempt(descent, descent->triangles, target, limit, false);
        if (keeps_area(descent, gentle.triangles)) {
            return gentle;
        }
        limit = gentle.error / 2;
    }
    return (Attempt){descent->triangles, descent->error};
}

static Attempt descend(const Descent *descent, size_t target, Stall *stall) {
    Attempt result = attempt(descent, descent->triangles, target, descent->error_limit, true);
    const bool loses_area = !keeps_area(descent, result.triangles);
    result = loses_area ? attempt_gently(descent, target) : result;
    if (result.triangles.count > target + target / 10 + 2) {
        const Attempt unbounded = loses_area ? result : attempt(descent, result.triangles, target, INFINITY, false);
        *stall = loses_area                                                          ? STALL_AREA
                 : unbounded.triangles.count < (result.triangles.count + target) / 2 ? STALL_ERROR
                                                                                     : STALL_SEAMS;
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
    for (uint32_t i = 0; i < most_levels(settings) && !descent->scratch->failed; i++) {
        Level level = {.asked_ratio = settings->automatic ? 1.0 / (2U << i) : settings->ratios.items[i]};
        const size_t target = KILN_MAX((size_t)((double)mesh->triangles * level.asked_ratio), 1);
        if (settings->automatic && target < FEWEST_AUTOMATIC_TRIANGLES) {
            return;
        }
        const Attempt result = descend(descent, target, &level.stall);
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
