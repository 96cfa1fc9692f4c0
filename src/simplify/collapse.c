// Chooses and makes the collapses of one span. A point moves onto a neighbour, so that the result needs no new
// positions.
#include "simplify/collapse.h"

#include "simplify/effect.h"

// Planes do not notice a tip that retreats along them, or a thin part that goes. So a collapse costs at least the
// square of the gap that it leaves, over these multiples of its own area and of the area of a typical point.
static const float OWN_GAP_WEIGHT = 0.5F;
static const float TYPICAL_GAP_WEIGHT = 0.6F;
// Each collapse that its gap rules out is tried again later, which a mesh that outgrows the cache feels most.
static const float LARGE_GAP_FACTOR = 0.3F;
// A rope that is flattened moves by next to nothing, and yet fades from sight. So the area that goes counts too,
// squared.
static const float LOST_AREA_WEIGHT = 2;
// A net or a railing that is cut to pieces looks worse than the gaps say.
static const float TEAR_WEIGHT = 30;

enum {
    LISTED_POINTS = 1024,
    PREFETCHED = 4,
};

// Lists the neighbours after their count, and returns them. NULL when memory runs out.
static const uint32_t *log_ring(const CollapseMesh *mesh, const Fan *fan) {
    RingLog *log = &mesh->rings[chunk_of(mesh, fan->point)];
    if (!KILN_RESERVE(*log, 2 * fan->count + 1)) {
        return NULL;
    }
    uint32_t *ring = log->items + log->count;
    uint32_t count = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        ring[++count] = blade->ahead;
        if (!fan->is_closed && !blade_with_ahead(fan, blade->behind)) {
            ring[++count] = blade->behind;
        }
    }
    ring[0] = count;
    mesh->points[fan->point].ring = log->count;
    log->count += count + 1;
    return ring;
}

// Returns how many faces went.
static uint32_t move_faces(const CollapseMesh *mesh, const Fan *fan, uint32_t target) {
    Point *to = &mesh->points[target];
    uint32_t removed = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        Face *face = &mesh->faces[blade->corner / 4];
        if (has_point(blade, target)) {
            face->points[0] = KILN_NONE;
            mesh->points[blade->ahead].valence--;
            mesh->points[blade->behind].valence--;
            removed++;
        } else {
            face->points[blade->corner % 4] = target;
            face->wedges[blade->corner % 4] = root_wedge(mesh, blade->wedge);
            face->next[blade->corner % 4] = to->first_corner;
            to->first_corner = blade->corner;
            to->valence++;
        }
    }
    return removed;
}

static void collapse(const CollapseMesh *mesh, Span *span, const Fan *fan, Target target, Effect effect) {
    const uint32_t *ring = log_ring(mesh, fan);
    if (!ring) {
        span->failed = true;
        return;
    }
    Point *from = &mesh->points[fan->point];
    kiln_quadrics_merge(mesh, fan, target);
    const float strain = KILN_MAX(effect.strain.difference, from->strain);
    span->quota -= move_faces(mesh, fan, target.point);
    span->spare_area -= effect.lost_area;
    from->parent = target.point;
    from->valence = 0;
    mesh->points[target.point].is_on_border |= from->is_on_border;
    from->drift += effect.gap;
    mesh->keys[fan->point] = NO_KEY;
    mesh->points[target.point].drift = KILN_MAX(from->drift, mesh->points[target.point].drift);
    for (uint32_t i = 1; i <= ring[0]; i++) {
        Point *neighbour = &mesh->points[ring[i]];
        neighbour->bound = KILN_MAX(from->bound + effect.step, neighbour->bound);
        neighbour->strain = KILN_MAX(strain, neighbour->strain);
        // Other neighbours keep their keys, which are checked when their turn comes.
        if ((neighbour->is_held || neighbour->valence == 0) && ring[i] != target.point) {
            kiln_rank_point(mesh, ring[i]);
        }
    }
    kiln_rank_point(mesh, target.point);
}

static bool is_within(const Span *span, const Fan *fan) {
    bool is = true;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        is &= (blade->ahead - span->first < span->end - span->first) &
              (blade->behind - span->first < span->end - span->first);
    }
    return is;
}

typedef struct Attempt {
    Fan fan;
    float gap_weight;
    float allowed_gap;
    uint16_t key; // the least of the candidates that cost too much for now
} Attempt;

// Returns whether it has collapsed.
static bool try_candidate(const CollapseMesh *mesh, Span *span, Attempt *attempt, Target candidate) {
    Point *point = &mesh->points[attempt->fan.point];
    const Effect effect = kiln_effect_of(mesh, &attempt->fan, candidate.point, attempt->allowed_gap);
    const float drift = point->drift + effect.gap;
    const float lost = KILN_MAX(effect.lost_area, 0) * importance_of(mesh, attempt->fan.point);
    const uint16_t gap_key = key_of(attempt->gap_weight * (drift * drift + TEAR_WEIGHT * effect.tear * effect.tear) +
                                    LOST_AREA_WEIGHT * lost * lost);
    if (!effect.is_valid) {
        point->is_held = true;
    } else if (drift_in_shapes(drift, effect.strain) > span->max_drift ||
               (mesh->banned && mesh->banned[attempt->fan.point] == candidate.point)) {
        point->is_held = span->met_limit = true;
    } else if (gap_key > span->max_key) {
        attempt->key = KILN_MIN(gap_key, attempt->key);
    } else if (effect.lost_area > KILN_MAX(span->spare_area, 0)) {
        point->is_held = span->lacked_area = true;
    } else {
        collapse(mesh, span, &attempt->fan, candidate, effect);
        return true;
    }
    return false;
}

// `tried` is left out. Returns whether it has collapsed.
static bool try_candidates(const CollapseMesh *mesh, Span *span, Attempt *attempt, uint32_t tried) {
    Candidates list;
    kiln_list_candidates(mesh, &attempt->fan, &list);
    for (;;) {
        const uint32_t best = cheapest(&list);
        const uint16_t key = key_of(list.costs[best]);
        if (key > span->max_key) {
            attempt->key = KILN_MIN(key, attempt->key);
            return false;
        }
        if (list.points[best] != tried &&
            try_candidate(mesh, span, attempt, (Target){list.points[best], list.wedges[best]})) {
            return true;
        }
        list.costs[best] = INFINITY;
    }
}

// Makes the point's cheapest valid collapse if the span allows it, and otherwise brings its key up to date.
static void try_point(const CollapseMesh *mesh, Span *span, uint32_t index) {
    Point *point = &mesh->points[index];
    if (point->valence > MAX_VALENCE) {
        kiln_rank_point(mesh, index);
        return;
    }
    Attempt attempt;
    gather_fan(mesh, index, &attempt.fan);
    if (!is_within(span, &attempt.fan)) {
        point->min_width = (uint8_t)(span->width + 1);
        return;
    }
    const float importance = importance_of(mesh, index);
    attempt.gap_weight = OWN_GAP_WEIGHT * mesh->quadrics[index].rows[0][3] +
                         TYPICAL_GAP_WEIGHT * mesh->typical_area * importance * importance;
    attempt.gap_weight *= is_large(mesh) ? LARGE_GAP_FACTOR : 1;
    attempt.allowed_gap =
        KILN_MIN(sqrtf(cost_of((uint16_t)(span->max_key + 1)) / attempt.gap_weight), span->max_drift) - point->drift;
    attempt.key = NO_KEY;
    point->is_held = false;
    // Until its own quadric changes, the neighbour that gave the point its key costs the same.
    const Blade *known = attempt.fan.has_seam ? NULL : blade_with_ahead(&attempt.fan, point->target);
    if (!(known && try_candidate(mesh, span, &attempt, (Target){known->ahead, known->ahead_wedge})) &&
        !try_candidates(mesh, span, &attempt, known ? known->ahead : KILN_NONE)) {
        mesh->keys[index] = attempt.key;
        point->target = KILN_NONE;
    }
}

// A point's turn begins with a chain of loads that the processor cannot foresee.
static void prefetch(const CollapseMesh *mesh, uint32_t soon, uint32_t later) {
    __builtin_prefetch(&mesh->points[later]);
    __builtin_prefetch(&mesh->quadrics[later]);
    __builtin_prefetch(&mesh->positions[later]);
    const Point *point = &mesh->points[soon];
    __builtin_prefetch(&mesh->faces[point->valence ? point->first_corner / 4 : 0]);
    __builtin_prefetch(&mesh->quadrics[point->target < mesh->point_count ? point->target : 0]);
}

static void collapse_range(const CollapseMesh *mesh, Span *span, uint32_t first, uint32_t end) {
    uint32_t listed[LISTED_POINTS] = {0};
    uint32_t count = 0;
    for (uint32_t p = first; p < end; p++) {
        listed[count] = p;
        count += mesh->keys[p] <= span->max_key;
    }
    for (uint32_t i = 0; i < count && span->quota > 0 && !span->failed; i++) {
        prefetch(mesh, listed[KILN_MIN(i + PREFETCHED / 2, count - 1)], listed[KILN_MIN(i + PREFETCHED, count - 1)]);
        if (mesh->keys[listed[i]] <= span->max_key && mesh->points[listed[i]].min_width <= span->width) {
            try_point(mesh, span, listed[i]);
        }
    }
}

void kiln_collapse_span(const CollapseMesh *mesh, Span *span, KeySteps steps) {
    for (uint32_t step = 0; step < steps.count; step++) {
        span->max_key = steps.keys[step];
        for (uint32_t first = span->first; first < span->end && span->quota > 0; first += LISTED_POINTS) {
            collapse_range(mesh, span, first, KILN_MIN(first + LISTED_POINTS, span->end));
        }
    }
}
