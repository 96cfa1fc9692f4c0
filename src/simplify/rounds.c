// Orders the collapses. Each step takes the cheapest fraction of the points, in the order in which they lie in memory,
// which is far quicker than a heap and hardly worse. Threads take a span of points each; what lies between spans is
// left to ever wider ones. The spans depend on the mesh alone, and so does the result.
#include "simplify/collapse.h"
#include "simplify/quadrics.h"

#include <assert.h>

// A round tries at most the first fraction of the points, in steps of the second. A span takes all the steps at once,
// while it is in the cache.
static const double ROUND_FRACTION = 0.9;
static const double STEP_FRACTION = 0.3;
// Near the goal, a round still tries this fraction of the points, so that it does not end in many tiny ones.
static const double LAST_FRACTION = 0.004;
// A mesh that outgrows the cache pays for each round. It tries more points than it needs, and its narrow spans stop at
// this fraction of their quotas, which leaves the rest to the points between them.
static const double LARGE_SURPLUS = 1.4;
static const double NARROW_QUOTA = 0.85;

enum {
    SPAN_GROWTH = 4
};

typedef struct Rounds {
    CollapseMesh *mesh;
    CollapseGoal goal;
    Span *spans;
    KeySteps steps;
    bool is_survey; // which needs a point on its curve more often
    bool failed;
} Rounds;

// A round tries as many points as it needs collapses, as nearly all of them might collapse.
static KeySteps choose_steps(const Rounds *rounds) {
    const CollapseMesh *mesh = rounds->mesh;
    // Two counts for each key, as neighbours often have the same.
    uint32_t counts[KEY_COUNT + 1][2] = {0};
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        counts[mesh->keys[p]][p % 2]++;
    }
    const uint32_t keyed = mesh->point_count - counts[NO_KEY][0] - counts[NO_KEY][1];
    const double points = mesh->triangle_count / 2.0;
    const double needed =
        (double)(mesh->triangle_count - rounds->goal.triangles) / 2 * (is_large(mesh) ? LARGE_SURPLUS : 1);
    const double most = KILN_MIN(points, keyed) * (rounds->is_survey ? 2 * STEP_FRACTION : ROUND_FRACTION) + 1;
    const double wanted = KILN_MIN(KILN_MIN(KILN_MAX(needed, points * LAST_FRACTION), most), keyed);
    const uint32_t count = (uint32_t)KILN_MIN(ceil(wanted / (points * STEP_FRACTION)), MAX_KEY_STEPS);
    KeySteps steps = {0};
    for (uint32_t key = 0, total = 0, passed = 0; passed < count; key++) {
        total += counts[key][0] + counts[key][1];
        if ((double)total * count >= wanted * (passed + 1)) {
            steps.keys[steps.count++] = (uint16_t)key;
            passed = KILN_MAX((uint32_t)KILN_MIN((double)total * count / wanted, count), passed + 1);
        }
    }
    return steps;
}

static uint32_t count_keys(const CollapseMesh *mesh, const Span *span, uint16_t max_key) {
    uint32_t count = 0;
    for (uint32_t p = span->first; p < span->end; p++) {
        count += mesh->keys[p] <= max_key;
    }
    return count;
}

static void run_span(void *context, size_t index) {
    const Rounds *rounds = context;
    Span span = rounds->spans[index];
    kiln_collapse_span(rounds->mesh, &span, rounds->steps);
    rounds->spans[index] = span;
}

// The spans share the triangles and the area that may go by how many points each has to try.
static void run_spans(Rounds *rounds, uint8_t joins, size_t width) {
    CollapseMesh *mesh = rounds->mesh;
    const uint16_t max_key = rounds->steps.keys[rounds->steps.count - 1];
    const size_t count = (mesh->point_count + width - 1) / width;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        Span *span = &rounds->spans[i];
        *span = (Span){(uint32_t)(i * width), (uint32_t)KILN_MIN((i + 1) * width, mesh->point_count), joins,
                       .max_drift = rounds->goal.max_drift};
        total += span->quota = count > 1 ? count_keys(mesh, span, max_key) : 1;
    }
    const int64_t excess = (int64_t)mesh->triangle_count - (int64_t)rounds->goal.triangles;
    int64_t triangles = mesh->triangle_count;
    const double spare_area = mesh->area - rounds->goal.min_area;
    for (Span *span = rounds->spans; total && span < rounds->spans + count; span++) {
        span->spare_area = (float)(spare_area * (double)span->quota / (double)total);
        span->quota = (int64_t)((double)excess * (double)span->quota / (double)total *
                                (count > 1 && is_large(mesh) ? NARROW_QUOTA : 1));
        // A collapse can take one triangle more than the quota has left.
        span->quota -= count > 1;
        triangles -= span->quota;
        mesh->area -= span->spare_area;
    }
    kiln_pool_for(mesh->pool, total ? count : 0, run_span, rounds);
    for (const Span *span = rounds->spans; span < rounds->spans + count; span++) {
        triangles += span->quota;
        mesh->area += span->spare_area;
        mesh->lacked_area |= span->lacked_area;
        mesh->met_limit |= span->met_limit;
        rounds->failed |= span->failed;
    }
    assert(triangles >= 0 && triangles <= mesh->triangle_count);
    mesh->triangle_count = (uint32_t)triangles;
}

static void record_step(const CollapseMesh *mesh, uint16_t max_key, CostCurve *curve) {
    const double cost = cost_of((uint16_t)(max_key + 1)) / pow(mesh->scale, 4);
    // Costs do not always rise, as a collapse can make a cheaper one possible.
    const bool is_new =
        curve->count == 0 || (cost > curve->steps[curve->count - 1].cost && curve->count < KILN_MAX_COST_STEPS);
    if (is_new) {
        curve->steps[curve->count++].cost = cost;
    }
    curve->steps[curve->count - 1].triangles = mesh->triangle_count;
}

bool kiln_collapse_to(CollapseMesh *mesh, CollapseGoal goal, CostCurve *curve, SimplifyStop *stop) {
    Arena scratch = {0};
    Rounds rounds = {mesh, goal, KILN_ALLOC(&scratch, Span, chunk_count(mesh)), .is_survey = curve != NULL};
    while (rounds.spans && !rounds.failed && mesh->triangle_count > goal.triangles) {
        rounds.steps = choose_steps(&rounds);
        if (rounds.steps.count == 0) {
            break;
        }
        uint8_t joins = 0;
        for (size_t width = (size_t)1 << mesh->chunk_bits; mesh->triangle_count > goal.triangles;
             width *= SPAN_GROWTH) {
            run_spans(&rounds, joins++, width);
            if (width >= mesh->point_count) {
                break;
            }
        }
        if (curve) {
            record_step(mesh, rounds.steps.keys[rounds.steps.count - 1], curve);
        }
    }
    *stop = mesh->triangle_count <= goal.triangles ? SIMPLIFY_REACHED
            : mesh->lacked_area                    ? SIMPLIFY_AREA
            : mesh->met_limit                      ? SIMPLIFY_ERROR
                                                   : SIMPLIFY_LOCKED;
    return kiln_arena_finish(&scratch) && !rounds.failed;
}
