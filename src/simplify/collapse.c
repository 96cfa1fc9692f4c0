// Checks and makes single collapses. A point moves onto a neighbour, so that the result needs no new positions.
#include "simplify/collapse.h"

#include "simplify/quadrics.h"

// A face may turn by up to about 75 degrees.
#define MIN_TURN_COSINE TUNE(TURN, 0.25)
// A face whose height is less than this fraction of its sides has no normal to speak of.
static const float THINNEST = 1e-5F;
// Planes do not notice a tip that retreats along them, or a thin part that goes. So a collapse costs at least the square
// of the gap that it leaves, over these multiples of its own area and of the area of a typical point.
#define OWN_GAP_WEIGHT TUNE(OWNGAP, 0.5)
#define TYPICAL_GAP_WEIGHT TUNE(TYPGAP, 0.3)

// A step is a worst case, and the new edges usually pass at this fraction of it. Near the limit they are measured.
#define LIKELY_STEP TUNE(LIKELY, 0.4)

// What a collapse would do.
typedef struct Effect {
    bool is_valid;
    float gap;  // between the points that go and the faces that are left
    float step; // no point of the surface moves further
    float lost_area;
} Effect;

// The blades that would survive, as offsets from the fan's point. The last is repeated to fill its four.
typedef struct Survivors {
    Float4 ahead[MAX_VALENCE + 3];
    Float4 behind[MAX_VALENCE + 3];
    uint32_t count;
} Survivors;

static Lanes four_of(const Float4 *points) {
    return lanes_of(points[0], points[1], points[2], points[3]);
}

static float squared_gap(const Survivors *survivors, Float4 target, Float4 point) {
    const Lanes from = lanes_splat(point);
    const Lanes apex = lanes_splat(target - point);
    Float4 least = lanes_dot(apex, apex);
    for (uint32_t i = 0; i < survivors->count; i += 4) {
        least = kiln_float4_min(least, lanes_squared_triangle_distance(apex, lanes_sub(four_of(survivors->ahead + i), from),
                                                                       lanes_sub(four_of(survivors->behind + i), from)));
    }
    return float4_lowest(least);
}

// Seen along `up`, the old faces and the new are two height fields over one polygon. Along any ray from either apex,
// they differ by no more than that apex does from the planes of the other's faces.
static Effect turn_faces(const Survivors *survivors, Float4 move, Float4 up) {
    const Lanes moves = lanes_splat(move);
    const Lanes ups = lanes_splat(up);
    Float4 old_heights = {0};
    Float4 new_heights = {0};
    Float4 lost = {0};
    for (uint32_t i = 0; i < survivors->count; i += 4) {
        const Lanes ahead = four_of(survivors->ahead + i);
        const Lanes behind = four_of(survivors->behind + i);
        const Lanes before = lanes_cross(ahead, behind);
        const Lanes after = lanes_cross(lanes_sub(ahead, moves), lanes_sub(behind, moves));
        const Float4 old_length = float4_sqrt(lanes_dot(before, before));
        const Float4 new_length = float4_sqrt(lanes_dot(after, after));
        const Float4 thinnest = (lanes_dot(ahead, ahead) + lanes_dot(behind, behind)) * THINNEST;
        const Int4 is_upright = (lanes_dot(before, after) > old_length * new_length * MIN_TURN_COSINE) & (new_length > thinnest);
        const Int4 is_mended = (lanes_dot(after, ups) >= 0) | (new_length <= thinnest);
        if (kiln_lane_bits((is_upright & (old_length > thinnest)) | (is_mended & (old_length <= thinnest))) != 15) {
            return (Effect){0};
        }
        const Float4 volume = float4_abs(lanes_dot(before, moves)) + TINY;
        old_heights = kiln_float4_max(old_heights, volume / kiln_float4_max(lanes_dot(before, ups), float4_splat(TINY)));
        new_heights = kiln_float4_max(new_heights, volume / kiln_float4_max(lanes_dot(after, ups), float4_splat(TINY)));
        const Int4 is_counted = (Int4){0, 1, 2, 3} < (int32_t)(survivors->count - i);
        lost += kiln_float4_select(is_counted, old_length - new_length, (Float4){0});
    }
    const float heights[] = {float4_highest(old_heights), float4_highest(new_heights)};
    const bool are_fields = heights[0] < 1 && heights[1] < 1;
    return (Effect){true, .step = are_fields ? KILN_MIN(heights[0], heights[1]) : INFINITY,
                    .lost_area = float4_sum(lost) / 2};
}

// How far a collapse along an open border moves that border; infinite for any other collapse.
static float border_step(const CollapseMesh *mesh, const Fan *fan, uint32_t target) {
    uint32_t ends[2];
    uint32_t count = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if (!blade_with_behind(fan, blade->ahead)) {
            ends[count++ % 2] = blade->ahead;
        }
        if (!blade_with_ahead(fan, blade->behind)) {
            ends[count++ % 2] = blade->behind;
        }
    }
    if (count != 2 || (ends[0] != target && ends[1] != target)) {
        return INFINITY;
    }
    const Float4 *positions = mesh->positions;
    return sqrtf(lanes_squared_segment_distance(lanes_splat(positions[ends[0]] - positions[fan->point]),
                                                lanes_splat(positions[ends[1]] - positions[ends[0]]))[0]);
}

static bool has_point(const Blade *blade, uint32_t point) {
    return blade->ahead == point || blade->behind == point;
}

// Of the fan's blades that have `point`, how many have the target too, and how many do not.
static void count_blades(const Fan *fan, uint32_t point, uint32_t target, uint32_t counts[2]) {
    counts[0] = counts[1] = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        counts[!has_point(blade, target)] += has_point(blade, point);
    }
}

// The third corner of a face that goes may be left with no face, or lose its locked edge to the target.
static void check_third_corners(const CollapseMesh *mesh, const Fan *fan, uint32_t target, const Survivors *survivors,
                                Effect *effect) {
    const Float4 origin = mesh->positions[fan->point];
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        const uint32_t third = blade->ahead == target ? blade->behind : blade->ahead;
        const Point *point = &mesh->points[third];
        if (!has_point(blade, target) || (!point->is_locked && point->valence > fan->count - survivors->count)) {
            continue;
        }
        uint32_t counts[2];
        count_blades(fan, third, target, counts);
        const bool is_orphaned = counts[0] == point->valence;
        effect->is_valid &= !point->is_locked || (!is_orphaned && (counts[1] || !mesh->points[target].is_locked));
        if (is_orphaned) {
            const float gap = squared_gap(survivors, mesh->positions[target] - origin, mesh->positions[third] - origin);
            effect->gap = KILN_MAX(sqrtf(gap), effect->gap);
            effect->step = INFINITY;
        }
    }
}

static Effect effect_of(const CollapseMesh *mesh, const Fan *fan, uint32_t target) {
    const Float4 origin = mesh->positions[fan->point];
    const Float4 move = mesh->positions[target] - origin;
    Survivors survivors;
    Float4 gone[MAX_VALENCE];
    uint32_t kept = 0;
    Float4 sum = {0};
    for (uint32_t i = 0; i < fan->count; i++) {
        const Blade *blade = &fan->blades[i];
        const Float4 ahead = survivors.ahead[kept] = mesh->positions[blade->ahead] - origin;
        const Float4 behind = survivors.behind[kept] = mesh->positions[blade->behind] - origin;
        sum += gone[i - kept] = float4_cross(ahead, behind);
        kept += (blade->ahead != target) & (blade->behind != target);
    }
    survivors.count = kept;
    for (uint32_t i = kept; kept && i < kept + 3; i++) {
        survivors.ahead[i] = survivors.ahead[kept - 1];
        survivors.behind[i] = survivors.behind[kept - 1];
    }
    const Float4 up = kiln_float4_unit(sum);
    Effect effect = turn_faces(&survivors, move, up);
    if (!effect.is_valid) {
        return effect;
    }
    for (uint32_t i = 0; i < fan->count - kept; i++) {
        effect.lost_area += sqrtf(kiln_float4_dot(gone[i], gone[i])) / 2;
        effect.step = kiln_float4_dot(gone[i], up) >= 0 ? effect.step : INFINITY;
    }
    effect.gap = sqrtf(squared_gap(&survivors, move, (Float4){0}));
    effect.step += fan->is_closed ? 0 : border_step(mesh, fan, target);
    effect.step = KILN_MIN(KILN_MAX(effect.step, effect.gap), sqrtf(kiln_float4_dot(move, move)));
    if (mesh->points[target].valence == fan->count - kept && kept == 0) {
        effect.is_valid = !mesh->points[target].is_locked;
        effect.step = INFINITY;
    }
    check_third_corners(mesh, fan, target, &survivors, &effect);
    return effect;
}

// Between the middles of the edges that a collapse makes and the faces that it replaces.
static float edge_gap(const CollapseMesh *mesh, const Fan *fan, uint32_t target) {
    const Float4 origin = mesh->positions[fan->point];
    const Float4 move = mesh->positions[target] - origin;
    Survivors old;
    for (uint32_t i = 0; i < fan->count + 3; i++) {
        old.ahead[i] = mesh->positions[fan->blades[KILN_MIN(i, fan->count - 1)].ahead] - origin;
        old.behind[i] = mesh->positions[fan->blades[KILN_MIN(i, fan->count - 1)].behind] - origin;
    }
    old.count = fan->count;
    float greatest = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        const Blade *blade = &fan->blades[i];
        if (!has_point(blade, target)) {
            greatest = fmaxf(squared_gap(&old, (Float4){0}, (move + old.ahead[i]) / 2), greatest);
        }
        if (!has_point(blade, target) && !fan->is_closed && !blade_with_ahead(fan, blade->behind)) {
            greatest = fmaxf(squared_gap(&old, (Float4){0}, (move + old.behind[i]) / 2), greatest);
        }
    }
    return sqrtf(greatest);
}

// Lists the neighbours after their count, and returns them. NULL when memory runs out.
static const uint32_t *log_ring(const CollapseMesh *mesh, const Fan *fan) {
    RingLog *log = &mesh->rings[fan->point / CHUNK_POINTS];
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

static void collapse(const CollapseMesh *mesh, Span *span, const Fan *fan, Candidate target, Effect effect) {
    const uint32_t *ring = log_ring(mesh, fan);
    if (!ring) {
        span->failed = true;
        return;
    }
    Point *from = &mesh->points[fan->point];
    const float strain = KILN_MAX(kiln_quadrics_merge(mesh, fan, target), from->strain);
    span->quota -= move_faces(mesh, fan, target.point);
    span->spare_area -= effect.lost_area;
    from->parent = target.point;
    from->valence = 0;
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
        is &= (blade->ahead - span->first < span->end - span->first) & (blade->behind - span->first < span->end - span->first);
    }
    return is;
}

// Makes the point's cheapest valid collapse if the span allows it, and otherwise brings its key up to date.
static void try_point(const CollapseMesh *mesh, Span *span, uint32_t index) {
    Point *point = &mesh->points[index];
    if (point->valence > MAX_VALENCE) {
        kiln_rank_point(mesh, index);
        return;
    }
    Fan fan;
    gather_fan(mesh, index, &fan);
    if (!is_within(span, &fan)) {
        point->min_width = (uint8_t)(span->width + 1);
        return;
    }
    Candidate candidates[2 * MAX_VALENCE];
    uint32_t count = kiln_list_candidates(mesh, &fan, candidates);
    const float importance = importance_of(mesh, index);
    const float gap_weight = OWN_GAP_WEIGHT * mesh->quadrics[index].rows[0][3] +
                             TYPICAL_GAP_WEIGHT * span->typical_area * importance * importance;
    const float allowed = KILN_MIN(sqrtf(cost_of((uint16_t)(span->max_key + 1)) / gap_weight), span->max_drift);
    uint16_t key = NO_KEY;
    point->is_held = false;
    while (count) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++) {
            best = candidates[i].cost < candidates[best].cost ? i : best;
        }
        const Candidate candidate = candidates[best];
        candidates[best] = candidates[--count];
        if (key_of(candidate.cost) > span->max_key) {
            key = KILN_MIN(key_of(candidate.cost), key);
            break;
        }
        Effect effect = effect_of(mesh, &fan, candidate.point);
        if (effect.is_valid && point->drift + effect.gap <= allowed * 1.001F) {
            const float likely = effect.step * LIKELY_STEP;
            const float other = likely > effect.gap && point->drift + likely > allowed * TUNE(EDGEAT, 0.7) ? edge_gap(mesh, &fan, candidate.point) : likely;
            effect.gap = KILN_MAX(other, effect.gap);
        }
        const float drift = point->drift + effect.gap;
        const uint16_t gap_key = key_of(gap_weight * drift * drift);
        if (effect.is_valid && drift > span->max_drift) {
            span->met_limit = true;
        } else if (effect.is_valid && gap_key > span->max_key) {
            key = KILN_MIN(gap_key, key);
        } else if (effect.is_valid && effect.lost_area > KILN_MAX(span->spare_area, 0)) {
            span->lacked_area = true;
        } else if (effect.is_valid) {
            collapse(mesh, span, &fan, candidate, effect);
            return;
        }
        point->is_held = true;
    }
    mesh->keys[index] = key;
}

void kiln_collapse_span(const CollapseMesh *mesh, Span *span, KeySteps steps) {
    for (uint32_t step = 0; step < steps.count; step++) {
        span->max_key = steps.keys[step];
        for (uint32_t p = span->first; p < span->end && span->quota > 0 && !span->failed; p++) {
            if (mesh->keys[p] <= span->max_key && mesh->points[p].min_width <= span->width) {
                try_point(mesh, span, p);
            }
        }
    }
}
