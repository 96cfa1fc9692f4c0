// Chooses the places that could hold the greatest error, and gauges them in parallel. Each job starts from the same known
// error, so the result does not depend on which ends first.
//
// Two things are asked. That no point is past the limit is shown for the whole of every triangle, by the bounds that the
// collapses left or else by gauging it. The greatest error is looked for where the collapses' estimates come near it.
#include "simplify/measure.h"

#include "mesh/closest.h"
#include "simplify/distance.h"
#include <stdio.h>

// The greatest error is looked for where the estimate, and then a sample, is above these fractions of that found so far.
#define ESTIMATE_FRACTION TUNE(THETA, 0.5)
#define SAMPLE_FRACTION TUNE(SAMPLE, 0.65)
// A point's strain is a mean over its area, and the worst place lies further out.
#define STRAIN_FACTOR TUNE(STRAIN, 1)
// Less strain than this fraction of the error is rounding: the surface there moves rigidly.
static const float RIGID_STRAIN = 0.02F;

enum {
    SEEDS = 64,
    JOB_SIZE = 8192,
};

// What is gauged: the original's points and triangles against the result, and the result's against the original.
typedef enum Subject {
    ORIGINAL_POINTS,
    ORIGINAL_TRIANGLES,
    RESULT_TRIANGLES,
    SUBJECT_COUNT,
} Subject;

typedef struct Trees {
    const Tree *original;
    const Tree *result;
} Trees;

// Of what has become of a point.
typedef struct Suspicion {
    float bound;
    float estimate;
} Suspicion;

typedef struct Measuring {
    const CollapseMesh *mesh;
    Trees at_rest;
    float limit;
    float greatest;
    Suspicion *suspicions; // for each point
    size_t first_jobs[SUBJECT_COUNT + 1];
    Measurement *results; // for each job
} Measuring;

static size_t subject_size(const Measuring *measuring, Subject subject) {
    return subject == ORIGINAL_POINTS      ? measuring->mesh->point_count
           : subject == ORIGINAL_TRIANGLES ? measuring->at_rest.original->triangles.count
                                           : measuring->at_rest.result->triangles.count;
}

static Vec3 to_vec3(Float4 v) {
    return (Vec3){v[0], v[1], v[2]};
}

// Where a point of a triangle in some shape is at rest.
static Float4 rest_position(const Tree *at_rest, uint32_t triangle, const Float4 corners[3], Float4 point) {
    Vec3 placed[3];
    Vec3 rest[3];
    for (size_t c = 0; c < 3; c++) {
        placed[c] = to_vec3(corners[c]);
        rest[c] = to_vec3(tree_corner(at_rest, triangle, c));
    }
    return kiln_float4(kiln_blend(rest, kiln_closest_weights(placed, to_vec3(point))));
}

static void gauge_points(const Measuring *measuring, Trees trees, size_t first, size_t end, Measurement *result) {
    Gauge gauge = {trees.result, measuring->limit, .greatest = result->error};
    for (size_t p = first; p < end; p++) {
        if (measuring->suspicions[p].estimate > tolerated(gauge.greatest) * ESTIMATE_FRACTION &&
            !kiln_gauge_point(&gauge, trees.original->positions[p])) {
            result->failed |= !KILN_PUSH(result->faults, (Fault){KILN_NONE, measuring->at_rest.original->positions[p]});
        }
    }
    result->error = gauge.greatest;
}

static void gauge_triangles(const Measuring *measuring, Trees trees, bool of_result, size_t first, size_t end,
                            Measurement *result) {
    const Tree *own = of_result ? trees.result : trees.original;
    Gauge gauge = {of_result ? trees.original : trees.result, measuring->limit, .greatest = result->error};
    uint32_t n[3] = {0};
    for (uint32_t t = (uint32_t)first; t < end; t++) {
        const uint32_t *points = own->triangles.indices + (size_t)t * 3;
        const Suspicion *of[] = {&measuring->suspicions[points[0]], &measuring->suspicions[points[1]],
                                 &measuring->suspicions[points[2]]};
        const bool is_unbounded = KILN_MAX(of[0]->bound, KILN_MAX(of[1]->bound, of[2]->bound)) > measuring->limit;
        const bool is_suspect = KILN_MAX(of[0]->estimate, KILN_MAX(of[1]->estimate, of[2]->estimate)) >
                                tolerated(gauge.greatest) * ESTIMATE_FRACTION;
        if (!is_unbounded && !is_suspect) {
            continue;
        }
        const Float4 corners[] = {own->positions[points[0]], own->positions[points[1]], own->positions[points[2]]};
        Float4 fault;
        bool is_within = true;
        n[0] += is_suspect;
        if (is_suspect && kiln_gauge_comes_close(&gauge, corners, SAMPLE_FRACTION)) {
            n[1]++;
            is_within = kiln_gauge_triangle(&gauge, corners, &fault);
        } else if (is_unbounded) {
            n[2]++;
            Gauge loose = {gauge.surface, gauge.limit, gauge.limit / DISTANCE_TOLERANCE, gauge.guess};
            is_within = kiln_gauge_triangle(&loose, corners, &fault);
            gauge.guess = loose.guess;
        }
        if (!is_within) {
            const Tree *at_rest = of_result ? measuring->at_rest.result : measuring->at_rest.original;
            result->failed |= !KILN_PUSH(result->faults, (Fault){of_result ? t : KILN_NONE, rest_position(at_rest, t, corners, fault)});
        }
    }
    if (TUNE(DEBUG, 0) > 1) fprintf(stderr, "side %d %u %u %u\n", of_result, n[0], n[1], n[2]);
    result->error = gauge.greatest;
}

static void gauge_range(const Measuring *measuring, Trees trees, Subject subject, size_t first, size_t end,
                        Measurement *result) {
    if (subject == ORIGINAL_POINTS) {
        gauge_points(measuring, trees, first, end, result);
    } else {
        gauge_triangles(measuring, trees, subject == RESULT_TRIANGLES, first, end, result);
    }
}

static void gauge_at_rest(void *context, size_t job) {
    const Measuring *measuring = context;
    Subject subject = ORIGINAL_POINTS;
    while (job >= measuring->first_jobs[subject + 1]) {
        subject++;
    }
    const size_t first = (job - measuring->first_jobs[subject]) * JOB_SIZE;
    gauge_range(measuring, measuring->at_rest, subject, first, KILN_MIN(first + JOB_SIZE, subject_size(measuring, subject)),
                &measuring->results[job]);
}

// Check the arena before use.
static Tree tree_in_shape(const CollapseMesh *mesh, const Tree *at_rest, uint32_t shape, const Float4 *placed,
                          Arena *arena) {
    Float4 *own = placed ? NULL : KILN_ALLOC(arena, Float4, mesh->point_count);
    arena->failed |= own && !kiln_collapse_mesh_place(mesh, KILN_GUIDE_SHAPES + shape, at_rest->positions, own);
    return arena->failed ? (Tree){0} : kiln_tree_build(placed ? placed : own, at_rest->triangles, arena);
}

static void gauge_shape(void *context, size_t job) {
    const Measuring *measuring = context;
    const Trees rest = measuring->at_rest;
    Arena scratch = {0};
    const Tree original = tree_in_shape(measuring->mesh, rest.original, (uint32_t)job, NULL, &scratch);
    const Tree result = tree_in_shape(measuring->mesh, rest.result, (uint32_t)job,
                                      rest.result->positions == rest.original->positions ? original.positions : NULL, &scratch);
    for (Subject subject = 0; !scratch.failed && subject < SUBJECT_COUNT; subject++) {
        gauge_range(measuring, (Trees){&original, &result}, subject, 0, subject_size(measuring, subject), &measuring->results[job]);
    }
    measuring->results[job].failed |= !kiln_arena_finish(&scratch);
}

// The points that have drifted furthest in their part of the mesh give an error that few others can pass.
static float seed_error(const Measuring *measuring) {
    const CollapseMesh *mesh = measuring->mesh;
    Gauge gauge = {measuring->at_rest.result, measuring->limit, .greatest = measuring->greatest};
    const uint32_t step = KILN_MAX(mesh->point_count / SEEDS, 8);
    for (uint32_t first = 0; first < mesh->point_count; first += step) {
        uint32_t chosen = first;
        float furthest = 0;
        for (uint32_t p = first; p < KILN_MIN(first + step, mesh->point_count); p++) {
            const float drift = mesh->points[p].valence ? 0 : mesh->points[p].drift;
            chosen = drift > furthest ? p : chosen;
            furthest = KILN_MAX(drift, furthest);
        }
        if (furthest > gauge.greatest) {
            kiln_gauge_point(&gauge, mesh->positions[chosen]);
        }
    }
    return gauge.greatest;
}

static void run(Measuring *measuring, size_t count, PoolJob *job, Measurement *total, Arena *scratch) {
    measuring->results = KILN_ALLOC(scratch, Measurement, count);
    if (scratch->failed) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        measuring->results[i] = (Measurement){.error = measuring->greatest};
    }
    kiln_pool_for(measuring->mesh->pool, count, job, measuring);
    for (const Measurement *result = measuring->results; result < measuring->results + count; result++) {
        measuring->greatest = KILN_MAX(result->error, measuring->greatest);
        total->failed |= result->failed || !KILN_RESERVE(total->faults, result->faults.count);
        for (uint32_t f = 0; !total->failed && f < result->faults.count; f++) {
            KILN_APPEND(total->faults, result->faults.items[f]);
        }
        kiln_heap_free(result->faults.items);
    }
}

static void suspect_at_rest(const Measuring *measuring) {
    const CollapseMesh *mesh = measuring->mesh;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const Point *root = &mesh->points[root_point(mesh, p)];
        // Nothing is known of a part that is gone.
        measuring->suspicions[p] = (Suspicion){root->bound, root->valence ? root->drift : INFINITY};
    }
}

// Rigid parts are as far from the original in every shape as they are at rest. Returns whether any others matter.
static bool suspect_in_shapes(const Measuring *measuring) {
    const CollapseMesh *mesh = measuring->mesh;
    bool found = false;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const Point *root = &mesh->points[root_point(mesh, p)];
        // A part that is gone relies on another, which may move away.
        const float estimate = !root->valence                                     ? INFINITY
                               : root->strain < RIGID_STRAIN * measuring->greatest ? 0
                                                                                   : root->drift + STRAIN_FACTOR * root->strain;
        measuring->suspicions[p] = (Suspicion){0, estimate * TUNE(POSED, 1)};
        found |= estimate > tolerated(measuring->greatest) * ESTIMATE_FRACTION;
    }
    return found;
}

Measurement kiln_measure(const CollapseMesh *mesh, const Tree *original, const Tree *result, float error, float limit) {
    Arena scratch = {0};
    Measurement total = {0};
    Measuring measuring = {mesh, {original, result}, limit, error / DISTANCE_TOLERANCE,
                           .suspicions = KILN_ALLOC(&scratch, Suspicion, mesh->point_count)};
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        measuring.first_jobs[subject + 1] = measuring.first_jobs[subject] + (subject_size(&measuring, subject) + JOB_SIZE - 1) / JOB_SIZE;
    }
    if (!scratch.failed) {
        suspect_at_rest(&measuring);
        measuring.greatest = seed_error(&measuring);
        run(&measuring, measuring.first_jobs[SUBJECT_COUNT], gauge_at_rest, &total, &scratch);
    }
    if (!scratch.failed && !total.faults.count && mesh->source->shapes.count && suspect_in_shapes(&measuring)) {
        run(&measuring, mesh->source->shapes.count, gauge_shape, &total, &scratch);
    }
    total.error = KILN_MIN(tolerated(measuring.greatest), limit);
    total.failed |= !kiln_arena_finish(&scratch);
    return total;
}
