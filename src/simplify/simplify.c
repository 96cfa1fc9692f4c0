// Collapses to the goal, measures, and takes back the collapses that passed the limit, until none has.
#include "simplify/simplify.h"

#include "base/buckets.h"
#include "simplify/collapse.h"
#include "simplify/distance.h"
#include "simplify/moves.h"
#include "simplify/quadrics.h"
#include "simplify/undo.h"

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
};

Simplifier *kiln_simplifier_create(Pool *pool, const SimplifyMesh *mesh, Triangles triangles) {
    assert(triangles.count > 0);
    Simplifier *simplifier = kiln_heap_zeroed(1, sizeof *simplifier);
    if (!simplifier) {
        return NULL;
    }
    Arena *arena = &simplifier->arena;
    simplifier->mesh = kiln_collapse_mesh_build(pool, mesh, triangles, arena);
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

// Measures the mesh, and undoes the collapses that are at fault. If none is, sets the result and the error, and returns
// true. Check the simplifier's arena afterwards.
static bool check(Simplifier *simplifier, uint32_t attempt, Result *result) {
    CollapseMesh *mesh = &simplifier->mesh;
    Arena arena = {0};
    // Only a mesh without area can lose every face.
    const bool is_empty = mesh->triangle_count == 0;
    *result = is_empty ? (Result){0} : kiln_result_take(mesh, &arena);
    Measurement measured = {simplifier->error, .failed = arena.failed};
    if (!arena.failed && !is_empty && mesh->triangle_count < mesh->start.count) {
        measured = kiln_measure(mesh, &simplifier->original, &result->tree, simplifier->error, simplifier->limit);
    }
    const bool is_within = !is_empty && measured.faults.count == 0;
    if (!is_within && !mesh->banned) {
        mesh->banned = kiln_unset_indices(&simplifier->arena, mesh->point_count);
    }
    if (!is_within && !measured.failed && mesh->banned) {
        const RepairReach reach = is_empty || attempt >= FULL_REPAIR ? REPAIR_ALL
                                  : attempt >= WIDE_REPAIR           ? REPAIR_AROUND
                                                                     : REPAIR_AT_FAULTS;
        measured.failed = !kiln_collapses_undo(mesh, &(Repair){&simplifier->previous, result, &measured.faults, reach});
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
        simplifier->has_quadrics = false;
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
    simplified.stop = is_near_goal(mesh, target)              ? SIMPLIFY_REACHED
                      : stop != SIMPLIFY_AREA && mesh->banned ? SIMPLIFY_ERROR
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
        kiln_move_vertices(
            &(Moving){mesh, &simplifier->original, simplifier->original_wedges, &result, simplifier->limit},
            &simplified, arena);
    }
    return simplified;
}

bool kiln_simplifier_survey(Simplifier *simplifier, SimplifyGoal goal, CostCurve *curve) {
    SimplifyStop stop;
    raise_limit(simplifier, goal.error_limit);
    curve->count = 0;
    return collapse(simplifier, goal.triangles, curve, &stop);
}
