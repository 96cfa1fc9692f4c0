// Compares the faces round a point with those that would replace them. The bound on how far they move follows Cohen,
// Manocha and Olano, "Simplifying Polygonal Models Using Successive Mappings" (1997), without building the mapping.
#include "simplify/effect.h"

// A face may turn by up to about 75 degrees.
static const float MIN_TURN_COSINE = 0.25F;
// A face whose height is less than this fraction of its sides has no normal to speak of.
static const float THINNEST = 1e-5F;
// A step is a worst case, and the new edges usually pass at this fraction of it. Near the limit they are measured.
static const float LIKELY_STEP = 0.4F;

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
        least =
            kiln_float4_min(least, lanes_squared_triangle_distance(apex, lanes_sub(four_of(survivors->ahead + i), from),
                                                                   lanes_sub(four_of(survivors->behind + i), from)));
    }
    return float4_lowest(least);
}

// Seen along `up`, the old faces and the new are two height fields over one polygon. Along any ray from either apex,
// they differ by no more than that apex does from the planes of the other's faces. Sets `gap` to the height of the old
// apex, which is infinite if it is over no new face.
static Effect turn_faces(const Survivors *survivors, Float4 move, Float4 up) {
    const Lanes moves = lanes_splat(move);
    const Lanes ups = lanes_splat(up);
    const Lanes across = lanes_splat(float4_cross(up, move));
    Float4 old_heights = {0};
    Float4 new_heights = {0};
    Float4 gaps = float4_splat(INFINITY);
    Float4 lost = {0};
    for (uint32_t i = 0; i < survivors->count; i += 4) {
        const Lanes ahead = four_of(survivors->ahead + i);
        const Lanes behind = four_of(survivors->behind + i);
        const Lanes before = lanes_cross(ahead, behind);
        const Lanes after = lanes_cross(lanes_sub(ahead, moves), lanes_sub(behind, moves));
        const Float4 old_length = float4_sqrt(lanes_dot(before, before));
        const Float4 new_length = float4_sqrt(lanes_dot(after, after));
        const Float4 thinnest = (lanes_dot(ahead, ahead) + lanes_dot(behind, behind)) * THINNEST;
        const Float4 new_plan = lanes_dot(after, ups);
        const Int4 is_upright =
            (lanes_dot(before, after) > old_length * new_length * MIN_TURN_COSINE) & (new_length > thinnest);
        const Int4 is_mended = (new_plan >= 0) | (new_length <= thinnest);
        if (kiln_lane_bits((is_upright & (old_length > thinnest)) | (is_mended & (old_length <= thinnest))) != 15) {
            return (Effect){0};
        }
        const Float4 volume = float4_abs(lanes_dot(before, moves)) + TINY;
        const Float4 heights = volume / kiln_float4_max(new_plan, float4_splat(TINY));
        old_heights =
            kiln_float4_max(old_heights, volume / kiln_float4_max(lanes_dot(before, ups), float4_splat(TINY)));
        new_heights = kiln_float4_max(new_heights, heights);
        const Int4 is_below = (lanes_dot(across, ahead) >= 0) & (lanes_dot(across, behind) <= 0);
        gaps = kiln_float4_select(is_below, kiln_float4_min(heights, gaps), gaps);
        const Int4 is_counted = (Int4){0, 1, 2, 3} < (int32_t)(survivors->count - i);
        lost += kiln_float4_select(is_counted, old_length - new_length, (Float4){0});
    }
    const float heights[] = {float4_highest(old_heights), float4_highest(new_heights)};
    const bool are_fields = heights[0] < 1 && heights[1] < 1;
    return (Effect){true, are_fields ? float4_lowest(gaps) : INFINITY,
                    are_fields ? KILN_MIN(heights[0], heights[1]) : INFINITY, .lost_area = float4_sum(lost) / 2};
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

// Whether a face that is not in the fan has the edge between two of its neighbours, and whether one has `third` at all.
static void look_outside(const CollapseMesh *mesh, const Fan *fan, uint32_t third, uint32_t target, bool *has_edge,
                         bool *has_face) {
    *has_edge = false;
    *has_face = mesh->points[third].valence > MAX_VALENCE;
    for (const uint32_t *link = *has_face ? NULL : first_corner(mesh, third); link; link = next_corner(mesh, link)) {
        const Blade blade = blade_at(mesh, *link);
        *has_edge |= !has_point(&blade, fan->point) && has_point(&blade, target);
        *has_face |= !has_point(&blade, fan->point);
    }
}

// A face that goes is flattened onto its edge from the target to its third corner. If no other face is left with that
// edge, a thin part has torn there, and may have taken the corner with it.
static void check_tears(const CollapseMesh *mesh, const Fan *fan, uint32_t target, const Survivors *survivors,
                        Effect *effect) {
    const Float4 origin = mesh->positions[fan->point];
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        const uint32_t third = blade->ahead == target ? blade->behind : blade->ahead;
        bool is_kept = !has_point(blade, target);
        for (const Blade *other = fan->blades; !is_kept && other < fan->blades + fan->count; other++) {
            is_kept = has_point(other, third) & !has_point(other, target);
        }
        if (is_kept) {
            continue;
        }
        bool has_edge;
        bool has_face;
        look_outside(mesh, fan, third, target, &has_edge, &has_face);
        effect->is_valid &= !mesh->points[third].is_locked || (has_face && !mesh->points[target].is_locked);
        if (!has_edge) {
            const Float4 move = mesh->positions[target] - origin;
            const Float4 corner = mesh->positions[third] - origin;
            const float gap = sqrtf(squared_gap(survivors, move, has_face ? (move + corner) / 2 : corner));
            effect->gap = KILN_MAX(gap, effect->gap);
            effect->tear = has_face ? KILN_MAX(gap, effect->tear) : effect->tear;
            effect->step = INFINITY;
        }
    }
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

Effect kiln_effect_of(const CollapseMesh *mesh, const Fan *fan, uint32_t target, float allowed) {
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
    effect.step += fan->is_closed ? 0 : border_step(mesh, fan, target);
    if (effect.gap > allowed || effect.step == INFINITY) {
        effect.gap = sqrtf(squared_gap(&survivors, move, (Float4){0}));
    }
    const float length = sqrtf(kiln_float4_dot(move, move));
    const bool is_loose = effect.step > length;
    effect.step = KILN_MIN(KILN_MAX(effect.step, effect.gap), length);
    const float likely = effect.step * LIKELY_STEP;
    if (effect.gap <= allowed && (likely > allowed || is_loose)) {
        effect.gap = fmaxf(edge_gap(mesh, fan, target), effect.gap);
    } else if (effect.gap <= allowed) {
        effect.gap = KILN_MAX(likely, effect.gap);
    }
    if (mesh->points[target].valence == fan->count - kept && kept == 0) {
        effect.is_valid = !mesh->points[target].is_locked;
        effect.step = INFINITY;
    }
    check_tears(mesh, fan, target, &survivors, &effect);
    effect.strain = mesh->shape_positions ? kiln_strain_of(mesh, fan->point, target) : (Strain){0};
    return effect;
}
