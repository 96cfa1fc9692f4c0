// Measures in the poses and morphs. Each sample is tied to the nearest point of the other side at rest. While the two
// stay close in a shape there is nothing to search for, and rigid parts are not sampled at all.
#include "simplify/measuring.h"

#include "mesh/closest.h"

// Less strain than this fraction of the error is rounding: the surface there moves rigidly.
static const float RIGID_STRAIN = 0.02F;

enum {
    JOB_SAMPLES = 1024
};

// One of the original's points, or the middle of an edge.
typedef struct Sample {
    uint32_t ends[2];
    uint32_t triangle; // that has the edge; KILN_NONE for a point
    Side side;
    uint32_t nearest; // the other side's triangle
    float weights[3];
} Sample;

typedef struct InShapes {
    Measuring *measuring;
    KILN_ARRAY(Sample) samples;
} InShapes;

static Float4 position_of(const Sample *sample, const Float4 *positions) {
    return (positions[sample->ends[0]] + positions[sample->ends[1]]) / 2;
}

// `estimates` has room for each point. False when memory runs out.
static bool list_samples(InShapes *shapes, float *estimates) {
    const Measuring *measuring = shapes->measuring;
    const CollapseMesh *mesh = measuring->mesh;
    const float error = tolerated(measuring->greatest);
    bool ok = true;
    for (uint32_t p = 0; ok && p < mesh->point_count; p++) {
        const Point *root = &mesh->points[root_point(mesh, p)];
        // A part that is gone relies on another, which may move away.
        const float strain = root->valence ? root->strain : INFINITY;
        estimates[p] = strain < RIGID_STRAIN * error ? 0 : root->drift + strain;
        if (estimates[p] > error * ESTIMATE_FRACTION) {
            ok = KILN_PUSH(shapes->samples, (Sample){{p, p}, KILN_NONE, .side = SIDE_ORIGINAL});
        }
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Triangles triangles = measuring->trees[side]->triangles;
        const float least = error * (side == SIDE_RESULT ? ESTIMATE_FRACTION : ORIGINAL_EDGE_FRACTION);
        for (uint32_t t = 0; ok && t < triangles.count; t++) {
            for (size_t c = 0; ok && c < 3; c++) {
                const uint32_t a = triangles.indices[(size_t)t * 3 + c];
                const uint32_t b = triangles.indices[(size_t)t * 3 + (c + 1) % 3];
                if (KILN_MAX(estimates[a], estimates[b]) > least && is_edge_sampled(mesh, a, b)) {
                    ok = KILN_PUSH(shapes->samples, (Sample){{a, b}, t, .side = side});
                }
            }
        }
    }
    return ok;
}

static void tie_samples(void *context, size_t job) {
    const InShapes *shapes = context;
    const Measuring *measuring = shapes->measuring;
    uint32_t guesses[SIDE_COUNT] = {0};
    for (size_t i = job * JOB_SAMPLES; i < KILN_MIN((job + 1) * JOB_SAMPLES, shapes->samples.count); i++) {
        Sample *sample = &shapes->samples.items[i];
        const Tree *other = measuring->trees[!sample->side];
        const Float4 position = position_of(sample, measuring->trees[sample->side]->positions);
        const Nearest nearest = kiln_tree_nearest(other, position, guesses[sample->side], measuring->greatest / 8);
        sample->nearest = guesses[sample->side] = nearest.triangle;
        const Vec3 corners[] = {float4_to_vec3(tree_corner(other, nearest.triangle, 0)),
                                float4_to_vec3(tree_corner(other, nearest.triangle, 1)),
                                float4_to_vec3(tree_corner(other, nearest.triangle, 2))};
        kiln_vec3_store(sample->weights, kiln_closest_weights(corners, float4_to_vec3(position)));
    }
}

// The two sides in one shape. Their boxes are only made when a sample needs them.
typedef struct Shaped {
    Tree trees[SIDE_COUNT];
    Arena scratch;
} Shaped;

static void place_sides(const Measuring *measuring, uint32_t shape, Shaped *shaped) {
    const CollapseMesh *mesh = measuring->mesh;
    for (Side side = 0; !shaped->scratch.failed && side < SIDE_COUNT; side++) {
        const Tree *at_rest = measuring->trees[side];
        const bool is_placed = side > 0 && at_rest->positions == measuring->trees[0]->positions;
        Float4 *placed = is_placed ? NULL : KILN_ALLOC(&shaped->scratch, Float4, mesh->point_count);
        shaped->scratch.failed |=
            placed && !kiln_collapse_mesh_place(mesh, KILN_GUIDE_SHAPES + shape, at_rest->positions, placed);
        shaped->trees[side] = (Tree){is_placed ? shaped->trees[0].positions : placed, .triangles = at_rest->triangles};
    }
}

static void gauge_sample(const Measuring *measuring, Shaped *shaped, const Sample *sample, Measurement *result) {
    const Tree *own = &shaped->trees[sample->side];
    Tree *other = &shaped->trees[!sample->side];
    const Float4 position = position_of(sample, own->positions);
    const Float4 gap = tree_corner(other, sample->nearest, 0) * sample->weights[0] +
                       tree_corner(other, sample->nearest, 1) * sample->weights[1] +
                       tree_corner(other, sample->nearest, 2) * sample->weights[2] - position;
    const float enough = sample->triangle == KILN_NONE ? result->error : tolerated(result->error) * SAMPLE_FRACTION;
    if (kiln_float4_dot(gap, gap) <= enough * enough) {
        return;
    }
    if (other->depth == 0) {
        *other = kiln_tree_build(NULL, other->positions, other->triangles, &shaped->scratch);
    }
    if (shaped->scratch.failed) {
        return;
    }
    Gauge gauge = {other, measuring->limit, result->error, sample->nearest};
    if (sample->triangle == KILN_NONE && !kiln_gauge_point(&gauge, position)) {
        const Fault fault = {KILN_NONE, position_of(sample, measuring->trees[SIDE_ORIGINAL]->positions)};
        result->failed |= !KILN_PUSH(result->faults, fault);
    } else if (sample->triangle != KILN_NONE && kiln_gauge_is_beyond(&gauge, position, enough)) {
        const Float4 corners[] = {tree_corner(own, sample->triangle, 0), tree_corner(own, sample->triangle, 1),
                                  tree_corner(own, sample->triangle, 2)};
        kiln_measuring_gauge(measuring, sample->side, sample->triangle, corners, &gauge, result);
    }
    result->error = gauge.greatest;
}

static void gauge_shape(void *context, size_t shape) {
    const InShapes *shapes = context;
    Measurement *result = &shapes->measuring->results[shape];
    Shaped shaped = {0};
    place_sides(shapes->measuring, (uint32_t)shape, &shaped);
    for (uint32_t i = 0; !shaped.scratch.failed && i < shapes->samples.count; i++) {
        gauge_sample(shapes->measuring, &shaped, &shapes->samples.items[i], result);
    }
    result->failed |= !kiln_arena_finish(&shaped.scratch);
}

void kiln_measure_shapes(Measuring *measuring) {
    Arena scratch = {0};
    const CollapseMesh *mesh = measuring->mesh;
    InShapes shapes = {.measuring = measuring};
    float *room = KILN_ALLOC(&scratch, float, (size_t)mesh->point_count);
    scratch.failed |= room && !list_samples(&shapes, room);
    if (!scratch.failed && shapes.samples.count) {
        kiln_pool_for(mesh->pool, (shapes.samples.count + JOB_SAMPLES - 1) / JOB_SAMPLES, tie_samples, &shapes);
        kiln_measuring_run(measuring, mesh->source->shapes.count, gauge_shape, &shapes);
    }
    kiln_heap_free(shapes.samples.items);
    measuring->total.failed |= !kiln_arena_finish(&scratch);
}
