// Collapses to the goal, measures, and takes back the collapses that passed the limit, until none has.
#include "simplify/simplify.h"

#include "base/buckets.h"
#include "simplify/collapse.h"
#include "simplify/distance.h"
#include "simplify/fit.h"
#include "simplify/measure.h"
#include "simplify/quadrics.h"
#include "simplify/result.h"

#include <string.h>

// Thousands of leaves or links are each smaller than the error, but a result without them is another object.
static const double MIN_AREA_KEPT = 0.7;
// A result this close above its goal is not worth another attempt.
static const double TOLERATED_EXCESS = 0.005;

enum {
    // After this many measurements, collapses are only undone; after the next number, all that are near a fault; and
    // after the last, all.
    MAX_ATTEMPTS = 4,
    WIDE_REPAIR = 10,
    FULL_REPAIR = 20,
    MAX_FIT_REPAIRS = 4,
};

struct Simplifier {
    Arena arena;
    CollapseMesh mesh;
    Tree original;
    uint32_t *original_wedges;
    Tree previous; // over the mesh's `start`
    double min_area;
    float limit;
    float error; // of the last result
    bool is_settled;
    bool has_quadrics;
    bool has_frozen;
    bool *is_marked; // for each point; clear between steps
};

Simplifier *kiln_simplifier_create(Pool *pool, const SimplifyMesh *mesh, Triangles triangles) {
    assert(triangles.count > 0);
    Simplifier *simplifier = kiln_heap_zeroed(1, sizeof *simplifier);
    if (!simplifier) {
        return NULL;
    }
    Arena *arena = &simplifier->arena;
    simplifier->mesh = kiln_collapse_mesh_build(pool, mesh, triangles, arena);
    simplifier->is_marked = KILN_ZEROED(arena, bool, simplifier->mesh.point_count);
    if (!arena->failed) {
        simplifier->original = simplifier->previous =
            kiln_tree_build(pool, simplifier->mesh.positions, simplifier->mesh.start, arena);
    }
    if (arena->failed) {
        kiln_simplifier_destroy(simplifier);
        return NULL;
    }
    simplifier->is_settled = true;
    simplifier->original_wedges = simplifier->mesh.start_wedges;
    simplifier->min_area = MIN_AREA_KEPT * simplifier->mesh.area;
    return simplifier;
}

void kiln_simplifier_destroy(Simplifier *simplifier) {
    if (simplifier) {
        for (uint32_t chunk = 0; simplifier->mesh.rings && chunk < chunk_count(&simplifier->mesh); chunk++) {
            kiln_heap_free(simplifier->mesh.rings[chunk].items);
        }
        kiln_arena_free(&simplifier->arena);
        kiln_heap_free(simplifier);
    }
}

// Of the last collapses that moved the corners of one of the start's triangles, the one that went furthest; or
// KILN_NONE.
static uint32_t culprit_of(const CollapseMesh *mesh, uint32_t triangle) {
    uint32_t culprit = KILN_NONE;
    for (size_t c = 0; c < 3; c++) {
        uint32_t last = KILN_NONE;
        for (uint32_t p = mesh->start.indices[(size_t)triangle * 3 + c]; mesh->points[p].parent != KILN_NONE;
             p = mesh->points[p].parent) {
            last = p;
        }
        if (last != KILN_NONE && (culprit == KILN_NONE || mesh->points[last].drift > mesh->points[culprit].drift)) {
            culprit = last;
        }
    }
    return culprit;
}

static void mark(Simplifier *simplifier, uint32_t point) {
    if (point != KILN_NONE) {
        CollapseMesh *mesh = &simplifier->mesh;
        mesh->points[point].is_frozen |= !simplifier->is_marked[point] && mesh->banned[point] != KILN_NONE;
        mesh->banned[point] = mesh->points[point].parent;
        simplifier->is_marked[point] = simplifier->has_frozen = true;
    }
}

static void mark_around(Simplifier *simplifier, uint32_t triangle) {
    const CollapseMesh *mesh = &simplifier->mesh;
    for (size_t c = 0; c < 3; c++) {
        const uint32_t point = root_point(mesh, mesh->start.indices[(size_t)triangle * 3 + c]);
        uint32_t seen = 0;
        for (const uint32_t *link = first_corner(mesh, point); link && seen++ < MAX_VALENCE;
             link = next_corner(mesh, link)) {
            mark(simplifier, culprit_of(mesh, *link / 4));
        }
    }
}

// The result before was within the limit, so a place that now is not was near one of its triangles that has changed.
static void mark_culprits(Simplifier *simplifier, const Result *result, const Faults *faults, uint32_t attempt) {
    const CollapseMesh *mesh = &simplifier->mesh;
    uint32_t triangle = 0;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        triangle = fault->triangle != KILN_NONE
                       ? result->faces[fault->triangle]
                       : kiln_tree_nearest(&simplifier->previous, fault->position, triangle, 0).triangle;
        const uint32_t culprit = culprit_of(mesh, triangle);
        mark(simplifier, culprit);
        if (culprit == KILN_NONE || attempt >= WIDE_REPAIR) {
            mark_around(simplifier, triangle);
        }
    }
    for (size_t i = 0; attempt >= FULL_REPAIR && i < (size_t)mesh->start.count * 3; i++) {
        simplifier->is_marked[mesh->start.indices[i]] = mesh->points[mesh->start.indices[i]].parent != KILN_NONE;
    }
}

static bool collapse(Simplifier *simplifier, size_t target, CostCurve *curve, SimplifyStop *stop) {
    if (!simplifier->has_quadrics) {
        simplifier->mesh.typical_area = (float)(simplifier->mesh.area * 2 / simplifier->mesh.triangle_count);
        kiln_quadrics_build(&simplifier->mesh);
    }
    simplifier->has_quadrics = true;
    return kiln_collapse_to(&simplifier->mesh, (CollapseGoal){target, simplifier->min_area, simplifier->limit}, curve,
                            stop);
}

static bool is_near_goal(const CollapseMesh *mesh, size_t target) {
    return mesh->triangle_count <= (double)target * (1 + TOLERATED_EXCESS);
}

// Measures the mesh as it is, and undoes the collapses that are at fault. Returns whether there were none, and then
// sets
// `*result` and the error. Check the simplifier's arena afterwards.
static bool check(Simplifier *simplifier, uint32_t attempt, Result *result) {
    CollapseMesh *mesh = &simplifier->mesh;
    Arena arena = {0};
    *result = kiln_result_take(mesh, &arena);
    Measurement measured = {simplifier->error, .failed = arena.failed};
    if (!arena.failed && mesh->triangle_count < mesh->start.count) {
        measured = kiln_measure(mesh, &simplifier->original, &result->tree, simplifier->error, simplifier->limit);
    }
    const bool is_within = measured.faults.count == 0;
    if (!is_within && !mesh->banned) {
        mesh->banned = kiln_unset_indices(&simplifier->arena, mesh->point_count);
    }
    if (!is_within && !measured.failed && mesh->banned) {
        mark_culprits(simplifier, result, &measured.faults, attempt);
        measured.failed = !kiln_collapse_undo(mesh, simplifier->is_marked);
        simplifier->has_quadrics = false;
        kiln_arena_free(&arena);
    }
    kiln_heap_free(measured.faults.items);
    kiln_arena_adopt(&simplifier->arena, &arena);
    simplifier->arena.failed |= measured.failed;
    simplifier->error = is_within ? measured.error : simplifier->error;
    return is_within;
}

// Leaves the mesh within the limit, and returns its faces. Check the simplifier's arena before use.
static Result reduce(Simplifier *simplifier, size_t target, SimplifyStop *stop) {
    const CollapseMesh *mesh = &simplifier->mesh;
    Result result = {0};
    size_t reached = target;
    for (uint32_t attempt = 0; !simplifier->arena.failed; attempt++) {
        if (attempt == 0 || (attempt < MAX_ATTEMPTS && !is_near_goal(mesh, reached))) {
            simplifier->arena.failed = !collapse(simplifier, target, NULL, stop);
            reached = KILN_MAX(mesh->triangle_count, target);
        }
        if (!simplifier->arena.failed && check(simplifier, attempt, &result)) {
            break;
        }
    }
    return result;
}

// Puts the points near each fault back, or all of them.
static void revert_moves(const Result *result, const Faults *faults, Float4 *positions) {
    const Tree *unmoved = &result->tree;
    uint32_t triangle = 0;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        triangle = fault->triangle != KILN_NONE ? fault->triangle
                                                : kiln_tree_nearest(unmoved, fault->position, triangle, 0).triangle;
        for (size_t c = 0; c < 3; c++) {
            positions[unmoved->triangles.indices[(size_t)triangle * 3 + c]] = tree_corner(unmoved, triangle, c);
        }
    }
}

// Sets `*error` and returns true if the moved points are within the limit, or can be brought there.
static bool check_moves(Simplifier *simplifier, const Result *result, Float4 *positions, float *error, Arena *scratch) {
    for (uint32_t repair = 0; !scratch->failed && repair <= MAX_FIT_REPAIRS; repair++) {
        const Tree moved = kiln_tree_build(simplifier->mesh.pool, positions, result->tree.triangles, scratch);
        if (scratch->failed) {
            break;
        }
        const Measurement measured =
            kiln_measure(&simplifier->mesh, &simplifier->original, &moved, 0, simplifier->limit);
        scratch->failed |= measured.failed;
        revert_moves(result, &measured.faults, positions);
        kiln_heap_free(measured.faults.items);
        if (measured.faults.count == 0) {
            *error = measured.error;
            return !scratch->failed;
        }
    }
    return false;
}

static void store_fit(const CollapseMesh *mesh, const Fit *fit, Simplified *simplified, Arena *arena) {
    const SimplifyMesh *source = mesh->source;
    simplified->positions = KILN_COPY(arena, float, source->positions, (size_t)source->vertex_count * 3);
    simplified->attributes = KILN_ALLOC(arena, float, (size_t)source->vertex_count * source->attribute_count);
    for (uint32_t p = 0; !arena->failed && p < mesh->point_count; p++) {
        const Float4 move = fit->positions[p] - mesh->positions[p];
        for (size_t w = mesh->first_wedges[p]; w < mesh->first_wedges[p + 1]; w++) {
            const size_t vertex = mesh->wedges[w].vertex;
            for (size_t axis = 0; axis < 3; axis++) {
                simplified->positions[vertex * 3 + axis] += (float)(move[axis] / mesh->scale);
            }
            for (size_t k = 0; k < source->attribute_count; k++) {
                simplified->attributes[vertex * source->attribute_count + k] =
                    fit->values[w * mesh->attribute_groups + k / 4][k % 4];
            }
        }
    }
}

static void fit_vertices(Simplifier *simplifier, const Result *result, Simplified *simplified, Arena *arena) {
    Arena scratch = {.failed = arena->failed};
    CollapseMesh *mesh = &simplifier->mesh;
    const Fit fit = kiln_fit(mesh, simplifier->original.triangles, simplifier->original_wedges, &scratch);
    float error = 0;
    if (!scratch.failed && check_moves(simplifier, result, fit.positions, &error, &scratch)) {
        store_fit(mesh, &fit, simplified, arena);
        simplified->error = error / mesh->scale;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

// Renumbers the faces after the start's triangles, which are those of the last result.
static void settle(Simplifier *simplifier) {
    CollapseMesh *mesh = &simplifier->mesh;
    if (!simplifier->is_settled) {
        for (uint32_t chunk = 0; chunk < chunk_count(mesh); chunk++) {
            mesh->rings[chunk].count = 0;
        }
        simplifier->arena.failed |= !kiln_collapse_mesh_link(mesh);
        simplifier->is_settled = true;
    }
}

// Collapses that a lower limit ruled out are worth another look.
static void raise_limit(Simplifier *simplifier, double error_limit) {
    assert(error_limit >= 0);
    CollapseMesh *mesh = &simplifier->mesh;
    // Rounding to a float must not raise it.
    const float limit = KILN_MAX((float)KILN_MIN(error_limit * mesh->scale, 1e6) * (1 - 0x1p-22F), SMALLEST_DISTANCE);
    if (limit > simplifier->limit) {
        simplifier->limit = limit;
        mesh->banned = NULL;
        simplifier->has_quadrics = simplifier->has_frozen = false;
        for (Point *point = mesh->points; point < mesh->points + mesh->point_count; point++) {
            point->is_frozen = false;
        }
    }
}

Simplified kiln_simplifier_reduce(Simplifier *simplifier, SimplifyGoal goal, Arena *arena) {
    CollapseMesh *mesh = &simplifier->mesh;
    const size_t target = goal.triangles;
    raise_limit(simplifier, goal.error_limit);
    SimplifyStop stop = SIMPLIFY_REACHED;
    if (!simplifier->arena.failed) {
        settle(simplifier);
    }
    const Result result = simplifier->arena.failed ? (Result){0} : reduce(simplifier, target, &stop);
    const size_t count = (size_t)mesh->triangle_count * 3;
    Simplified simplified = {{KILN_ALLOC(arena, uint32_t, count), mesh->triangle_count},
                             KILN_ALLOC(arena, uint32_t, count),
                             .error = simplifier->error / mesh->scale};
    if (simplifier->arena.failed || arena->failed) {
        arena->failed = true;
        return (Simplified){0};
    }
    simplified.stop = is_near_goal(mesh, target)                        ? SIMPLIFY_REACHED
                      : stop != SIMPLIFY_AREA && simplifier->has_frozen ? SIMPLIFY_ERROR
                                                                        : stop;
    kiln_result_name_vertices(mesh, &result, &simplified);
    simplifier->is_settled = mesh->triangle_count == mesh->start.count;
    simplifier->previous = result.tree;
    mesh->start = result.tree.triangles;
    mesh->start_wedges = result.wedges;
    mesh->first_faces = result.first_faces;
    if (goal.use == VERTICES_FITTED && simplifier->error > 0) {
        settle(simplifier);
        arena->failed |= simplifier->arena.failed;
        fit_vertices(simplifier, &result, &simplified, arena);
    }
    return simplified;
}

bool kiln_simplifier_survey(Simplifier *simplifier, SimplifyGoal goal, CostCurve *curve) {
    SimplifyStop stop;
    raise_limit(simplifier, goal.error_limit);
    curve->count = 0;
    return collapse(simplifier, goal.triangles, curve, &stop);
}
