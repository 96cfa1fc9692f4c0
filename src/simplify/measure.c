// Measures at rest. Two things are asked. That no point is past the limit is shown for the whole of every triangle, by
// the bounds that the collapses left or else by gauging it. The greatest error is looked for where the collapses'
// estimates come near it.
#include "simplify/measuring.h"

#include "mesh/closest.h"
#include "simplify/fan.h"

enum {
    SEEDS = 32,
    POINTS_FOR_A_SEED = 256,
};

void kiln_measuring_run(Measuring *measuring, size_t count, PoolJob *job, void *context) {
    Arena scratch = {0};
    Measurement *total = &measuring->total;
    measuring->results = KILN_ALLOC(&scratch, Measurement, count);
    count = measuring->results ? count : 0;
    for (size_t i = 0; i < count; i++) {
        measuring->results[i] = (Measurement){.error = measuring->greatest};
    }
    kiln_pool_for(measuring->mesh->pool, count, job, context);
    for (size_t i = 0; i < count; i++) {
        const Measurement *result = &measuring->results[i];
        measuring->greatest = KILN_MAX(result->error, measuring->greatest);
        total->failed |= result->failed || !KILN_RESERVE(total->faults, result->faults.count);
        for (uint32_t f = 0; !total->failed && f < result->faults.count; f++) {
            KILN_APPEND(total->faults, result->faults.items[f]);
        }
        kiln_heap_free(result->faults.items);
    }
    total->failed |= !kiln_arena_finish(&scratch);
}

void kiln_measuring_gauge(const Measuring *measuring, Side side, uint32_t triangle, const Float4 corners[3],
                          Gauge *gauge, Measurement *result) {
    Float4 far;
    if (kiln_gauge_triangle(gauge, corners, &far)) {
        return;
    }
    Vec3 placed[3];
    Vec3 at_rest[3];
    for (size_t c = 0; c < 3; c++) {
        placed[c] = float4_to_vec3(corners[c]);
        at_rest[c] = float4_to_vec3(tree_corner(measuring->trees[side], triangle, c));
    }
    const Float4 position = kiln_float4(kiln_blend(at_rest, kiln_closest_weights(placed, float4_to_vec3(far))));
    result->failed |= !KILN_PUSH(result->faults, (Fault){side == SIDE_RESULT ? triangle : KILN_NONE, position});
}

// Of what has become of a point.
typedef struct Suspicion {
    float bound;
    float estimate;
} Suspicion;

typedef struct AtRest {
    Measuring *measuring;
    Suspicion *suspicions; // for each point
} AtRest;

static void suspect(void *context, size_t chunk) {
    const AtRest *rest = context;
    const CollapseMesh *mesh = rest->measuring->mesh;
    for (uint32_t p = chunk_start(mesh, chunk); p < chunk_start(mesh, chunk + 1); p++) {
        const Point *root = &mesh->points[root_point(mesh, p)];
        // Nothing is known of a part that is gone.
        rest->suspicions[p] = (Suspicion){root->bound, root->valence ? root->drift : INFINITY};
    }
}

// Infinite once the greatest error is as near the limit as can be told.
static float least_estimate(const Gauge *gauge, float fraction) {
    return tolerated(tolerated(gauge->greatest)) >= gauge->limit ? INFINITY : tolerated(gauge->greatest) * fraction;
}

static void gauge_points(const AtRest *rest, size_t chunk, Measurement *result) {
    const Measuring *measuring = rest->measuring;
    const Float4 *positions = measuring->trees[SIDE_ORIGINAL]->positions;
    Gauge gauge = {measuring->trees[SIDE_RESULT], measuring->limit, .greatest = result->error};
    for (size_t p = chunk_start(measuring->mesh, chunk); p < chunk_start(measuring->mesh, chunk + 1); p++) {
        if (rest->suspicions[p].estimate > least_estimate(&gauge, ESTIMATE_FRACTION) &&
            !kiln_gauge_point(&gauge, positions[p])) {
            result->failed |= !KILN_PUSH(result->faults, (Fault){KILN_NONE, positions[p]});
        }
    }
    result->error = gauge.greatest;
}

// Samples the middles of the edges that have a suspect end.
static bool has_far_edge(const AtRest *rest, const uint32_t points[3], const Float4 corners[3], float least,
                         Gauge *gauge) {
    for (size_t c = 0; c < 3; c++) {
        const uint32_t a = points[c];
        const uint32_t b = points[(c + 1) % 3];
        if (KILN_MAX(rest->suspicions[a].estimate, rest->suspicions[b].estimate) > least &&
            is_edge_sampled(rest->measuring->mesh, a, b) &&
            kiln_gauge_is_beyond(gauge, (corners[c] + corners[(c + 1) % 3]) / 2,
                                 tolerated(gauge->greatest) * SAMPLE_FRACTION)) {
            return true;
        }
    }
    return false;
}

static void gauge_triangles(const AtRest *rest, Side side, size_t chunk, Measurement *result) {
    const Measuring *measuring = rest->measuring;
    const Tree *own = measuring->trees[side];
    Gauge gauge = {measuring->trees[!side], measuring->limit, .greatest = result->error};
    Gauge loose = {gauge.surface, gauge.limit, .greatest = gauge.limit / DISTANCE_TOLERANCE};
    const uint64_t count = own->triangles.count;
    const uint32_t chunks = chunk_count(measuring->mesh);
    for (uint32_t t = (uint32_t)(count * chunk / chunks); t < count * (chunk + 1) / chunks; t++) {
        const uint32_t *points = own->triangles.indices + (size_t)t * 3;
        const Suspicion of[] = {rest->suspicions[points[0]], rest->suspicions[points[1]], rest->suspicions[points[2]]};
        const bool is_unbounded = KILN_MAX(of[0].bound, KILN_MAX(of[1].bound, of[2].bound)) > measuring->limit;
        const float least = least_estimate(&gauge, side == SIDE_RESULT ? ESTIMATE_FRACTION : ORIGINAL_EDGE_FRACTION);
        const bool is_suspect = KILN_MAX(of[0].estimate, KILN_MAX(of[1].estimate, of[2].estimate)) > least;
        if (!is_unbounded && !is_suspect) {
            continue;
        }
        const Float4 corners[] = {own->positions[points[0]], own->positions[points[1]], own->positions[points[2]]};
        // Gauging a whole triangle takes hardly longer for a distance than for a limit that is not far above it.
        const bool is_cheap = is_unbounded && gauge.greatest > gauge.limit / 3;
        if (is_cheap || (is_suspect && has_far_edge(rest, points, corners, least, &gauge))) {
            kiln_measuring_gauge(measuring, side, t, corners, &gauge, result);
        } else if (is_unbounded) {
            loose.guess = is_suspect ? gauge.guess : loose.guess;
            kiln_measuring_gauge(measuring, side, t, corners, &loose, result);
            gauge.guess = loose.guess;
        }
    }
    result->error = gauge.greatest;
}

// Each side's triangles, and the original's points, are divided among as many jobs as there are chunks.
static void gauge_part(void *context, size_t job) {
    const AtRest *rest = context;
    Measurement *result = &rest->measuring->results[job];
    const size_t chunks = chunk_count(rest->measuring->mesh);
    if (job < SIDE_COUNT * chunks) {
        gauge_triangles(rest, job < chunks ? SIDE_RESULT : SIDE_ORIGINAL, job % chunks, result);
    } else {
        gauge_points(rest, job % chunks, result);
    }
}

// The few points that are most suspect, and the middles of their edges, give an error that few places can pass.
static float seed_error(const AtRest *rest) {
    const Measuring *measuring = rest->measuring;
    const CollapseMesh *mesh = measuring->mesh;
    Gauge forth = {measuring->trees[SIDE_RESULT], measuring->limit, .greatest = measuring->greatest};
    Gauge back = {measuring->trees[SIDE_ORIGINAL], .limit = measuring->limit};
    const Float4 *moved = measuring->trees[SIDE_RESULT]->positions;
    const uint32_t step = KILN_MAX(mesh->point_count / SEEDS, POINTS_FOR_A_SEED);
    for (uint32_t first = 0; first < mesh->point_count; first += step) {
        uint32_t chosen = first;
        float furthest = 0;
        for (uint32_t p = first; p < KILN_MIN(first + step, mesh->point_count); p++) {
            const float estimate = rest->suspicions[p].estimate;
            chosen = estimate > furthest ? p : chosen;
            furthest = KILN_MAX(estimate, furthest);
        }
        if (furthest <= forth.greatest * ESTIMATE_FRACTION) {
            continue;
        }
        kiln_gauge_point(&forth, mesh->positions[chosen]);
        back.greatest = forth.greatest;
        const uint32_t root = root_point(mesh, chosen);
        uint32_t seen = 0;
        for (const uint32_t *link = first_corner(mesh, root); link && seen++ < MAX_VALENCE;
             link = next_corner(mesh, link)) {
            kiln_gauge_point(&back, (moved[root] + moved[blade_at(mesh, *link).ahead]) / 2);
        }
        forth.greatest = back.greatest;
    }
    return forth.greatest;
}

Measurement kiln_measure(const CollapseMesh *mesh, const Tree *original, const Tree *result, float error, float limit) {
    Arena scratch = {0};
    Measuring measuring = {mesh, {original, result}, limit, .greatest = error / DISTANCE_TOLERANCE};
    AtRest rest = {&measuring, KILN_ALLOC(&scratch, Suspicion, mesh->point_count)};
    if (rest.suspicions) {
        kiln_pool_for(mesh->pool, chunk_count(mesh), suspect, &rest);
        measuring.greatest = seed_error(&rest);
        kiln_measuring_run(&measuring, (size_t)(SIDE_COUNT + 1) * chunk_count(mesh), gauge_part, &rest);
    }
    Measurement *total = &measuring.total;
    total->failed |= !kiln_arena_finish(&scratch);
    if (!total->failed && mesh->source->shapes.count) {
        kiln_measure_shapes(&measuring);
    }
    // The search ends just short of the limit, which then is what is known.
    const bool is_at_limit = tolerated(tolerated(measuring.greatest)) >= limit;
    total->error = is_at_limit ? limit : tolerated(measuring.greatest);
    return *total;
}
