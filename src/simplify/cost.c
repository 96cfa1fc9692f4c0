// Evaluates the quadrics for the collapses of a point, decides what becomes of its wedges, and merges the quadrics.
#include "simplify/quadrics.h"

// A wedge that has no counterpart at the other end moves there, and is one more vertex to store. That multiplies the
// cost by this.
static const float MOVED_WEDGE_FACTOR = 1.5F;
// Where nothing else decides, as on a plane, short edges go first. That keeps triangles even and fans small.
static const float LENGTH_WEIGHT = 1e-6F;
// Of each shape, beside the rest shape's own quadric.
static const float SHAPE_WEIGHT = 0.25F;

// Ad + b.
static inline Float4 half_gradient(const Quadric *quadric, Float4 move) {
    return quadric->rows[0] * move[0] + quadric->rows[1] * move[1] + quadric->rows[2] * move[2] + quadric->linear;
}

static inline float quadric_error(const Quadric *quadric, Float4 move) {
    return kiln_float4_dot(half_gradient(quadric, move) + quadric->linear, move) + quadric->linear[3];
}

static inline Lanes shape_half_gradient(const ShapeQuadric *quadric, Lanes move) {
    const Lanes *own = &quadric->diagonal;
    const Lanes *mixed = &quadric->mixed;
    return lanes_add(quadric->linear, (Lanes){own->x * move.x + mixed->z * move.y + mixed->y * move.z,
                                              mixed->z * move.x + own->y * move.y + mixed->x * move.z,
                                              mixed->y * move.x + mixed->x * move.y + own->z * move.z});
}

static inline Float4 shape_errors(const ShapeQuadric *quadric, Lanes move) {
    return lanes_dot(lanes_add(shape_half_gradient(quadric, move), quadric->linear), move) + quadric->constant;
}

static float shape_error(const CollapseMesh *mesh, size_t from, size_t to) {
    Float4 sum = {0};
    for (size_t group = 0; group < SHAPE_GROUPS; group++) {
        sum += shape_errors(&mesh->shape_quadrics[from * SHAPE_GROUPS + group], shape_offset(mesh, from, to, group));
    }
    return float4_sum(sum) * SHAPE_WEIGHT;
}

// What taking another wedge's values adds to the error of keeping its own. It is usually negative.
static inline float wedge_error(const CollapseMesh *mesh, size_t from, size_t to, Float4 move) {
    const size_t groups = mesh->attribute_groups;
    const Lanes moves = lanes_splat(move);
    Float4 sum = {0};
    for (size_t group = 0; group < groups; group++) {
        const WedgeQuadric *quadric = &mesh->wedge_quadrics[from * groups + group];
        const Float4 change = mesh->values[to * groups + group] - mesh->values[from * groups + group];
        sum += change * (change * quadric->weight - 2 * (lanes_dot(quadric->gradient, moves) + quadric->residual));
    }
    return float4_sum(sum);
}

// The distinct wedges of a fan. A set of them has a bit for each.
typedef struct WedgeList {
    uint32_t wedges[MAX_VALENCE + 1];
    uint64_t islands[MAX_VALENCE]; // for each: those in its island
    uint8_t of_blade[MAX_VALENCE];
    uint32_t count;
} WedgeList;

_Static_assert(MAX_VALENCE < 64, "a set of wedges fits in a word");

static void list_wedges(const CollapseMesh *mesh, const Fan *fan, WedgeList *list) {
    list->count = 0;
    for (uint32_t b = 0; b < fan->count; b++) {
        uint32_t slot = 0;
        for (list->wedges[list->count] = fan->blades[b].wedge; list->wedges[slot] != fan->blades[b].wedge;) {
            slot++;
        }
        list->of_blade[b] = (uint8_t)slot;
        list->count += slot == list->count;
    }
    for (uint32_t i = 0; i < list->count; i++) {
        list->islands[i] = 0;
        for (uint32_t other = 0; other < list->count; other++) {
            list->islands[i] |=
                (uint64_t)(mesh->wedges[list->wedges[i]].island == mesh->wedges[list->wedges[other]].island) << other;
        }
    }
}

// A wedge that shares a face with the target becomes that face's wedge there. Sets `matches` for those, adds what that
// costs to `*error`, and returns their set.
static uint64_t match_wedges(const CollapseMesh *mesh, const Fan *fan, const WedgeList *list, uint32_t target,
                             uint32_t *matches, float *error) {
    const Float4 move = mesh->positions[target] - mesh->positions[fan->point];
    uint64_t blades = 0;
    for (uint32_t b = 0; b < fan->count; b++) {
        blades |= (uint64_t)((fan->blades[b].ahead == target) | (fan->blades[b].behind == target)) << b;
    }
    uint64_t matched = 0;
    for (; blades; blades &= blades - 1) {
        const Blade *blade = &fan->blades[__builtin_ctzll(blades)];
        const uint32_t slot = list->of_blade[__builtin_ctzll(blades)];
        if (!(matched >> slot & 1)) {
            matched |= 1ULL << slot;
            matches[slot] = blade->ahead == target ? blade->ahead_wedge : blade->behind_wedge;
            *error += wedge_error(mesh, blade->wedge, matches[slot], move);
        }
    }
    return matched;
}

// `error` is that of the point's quadric. The wedges without a match are taken to move, as they can always do.
static float seam_cost(const CollapseMesh *mesh, const Fan *fan, const WedgeList *list, uint32_t target, float error) {
    uint32_t matches[MAX_VALENCE];
    const uint64_t matched = match_wedges(mesh, fan, list, target, matches, &error);
    const uint64_t unmatched = ((1ULL << list->count) - 1) & ~matched;
    for (uint64_t left = mesh->source->keeps_wedges ? unmatched : 0; left; left &= left - 1) {
        error = list->islands[__builtin_ctzll(left)] & matched ? error : INFINITY;
    }
    return unmatched && error > 0 ? error * MOVED_WEDGE_FACTOR : error;
}

// The wedge at the target that is most like `wedge`, in the island of `match`, if it adds no more than `*error`.
static uint32_t borrow_wedge(const CollapseMesh *mesh, uint32_t wedge, uint32_t match, uint32_t target, Float4 move,
                             float *error) {
    uint32_t best = KILN_NONE;
    const uint32_t first = mesh->first_wedges[target];
    const uint32_t end = KILN_MIN(mesh->first_wedges[target + 1], first + MAX_VALENCE);
    for (uint32_t own = first; own <= end; own++) {
        const uint32_t other = own < end ? own : match;
        const float tried =
            mesh->wedges[other].island == mesh->wedges[match].island ? wedge_error(mesh, wedge, other, move) : NAN;
        if (tried <= *error) {
            best = other;
            *error = tried;
        }
    }
    return best;
}

// Sets what each wedge becomes, which is itself if it moves.
static void map_wedges(const CollapseMesh *mesh, const Fan *fan, const WedgeList *list, uint32_t target, float error,
                       uint32_t *results) {
    const Float4 move = mesh->positions[target] - mesh->positions[fan->point];
    const uint64_t matched = match_wedges(mesh, fan, list, target, results, &error);
    for (uint64_t left = ((1ULL << list->count) - 1) & ~matched; left; left &= left - 1) {
        const size_t slot = (size_t)__builtin_ctzll(left);
        float price = mesh->source->keeps_wedges ? INFINITY : KILN_MAX(error, 0) * (MOVED_WEDGE_FACTOR - 1);
        results[slot] = list->wedges[slot];
        for (uint64_t kin = list->islands[slot] & matched; kin; kin &= kin - 1) {
            const uint32_t borrowed =
                borrow_wedge(mesh, list->wedges[slot], results[__builtin_ctzll(kin)], target, move, &price);
            results[slot] = borrowed == KILN_NONE ? results[slot] : borrowed;
        }
    }
}

// The quadric's error at four neighbours, less what it has now.
static inline Float4 added_errors(const Quadric *quadric, Lanes moves) {
    const Float4 *rows = quadric->rows;
    const Lanes sums = {lanes_dot(lanes_splat(rows[0]), moves), lanes_dot(lanes_splat(rows[1]), moves),
                        lanes_dot(lanes_splat(rows[2]), moves)};
    return lanes_dot(lanes_add(lanes_add(sums, lanes_splat(quadric->linear * 2)),
                               lanes_scale(moves, float4_splat(LENGTH_WEIGHT * rows[0][3]))),
                     moves);
}

void kiln_list_candidates(const CollapseMesh *mesh, const Fan *fan, Candidates *list) {
    list->costs[0] = INFINITY;
    uint32_t count = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        list->wedges[count] = blade->ahead_wedge;
        list->points[count++] = blade->ahead;
        if (!fan->is_closed && !blade_with_ahead(fan, blade->behind)) {
            list->wedges[count] = blade->behind_wedge;
            list->points[count++] = blade->behind;
        }
    }
    list->count = count;
    list->points[count] = list->points[count + 1] = list->points[count + 2] = fan->point;
    const Quadric *quadric = &mesh->quadrics[fan->point];
    const Float4 *positions = mesh->positions;
    const Float4 origin = positions[fan->point];
    for (uint32_t i = 0; i < count; i += 4) {
        const uint32_t *points = list->points + i;
        const Float4 errors =
            added_errors(quadric, lanes_of(positions[points[0]] - origin, positions[points[1]] - origin,
                                           positions[points[2]] - origin, positions[points[3]] - origin));
        __builtin_memcpy(list->costs + i, &errors, sizeof errors);
    }
    for (uint32_t i = 0; mesh->shape_positions && i < count; i++) {
        list->costs[i] += shape_error(mesh, fan->point, list->points[i]);
    }
    if (fan->has_seam) {
        WedgeList wedges;
        list_wedges(mesh, fan, &wedges);
        for (uint32_t i = 0; i < count; i++) {
            list->costs[i] = seam_cost(mesh, fan, &wedges, list->points[i], list->costs[i] + quadric->linear[3]) -
                             quadric->linear[3];
        }
    }
    for (uint32_t i = 0; !fan->has_seam && mesh->attribute_groups && i < count; i++) {
        list->costs[i] += wedge_error(mesh, fan->blades[0].wedge, list->wedges[i], positions[list->points[i]] - origin);
    }
}

void kiln_rank_point(const CollapseMesh *mesh, uint32_t index) {
    Point *point = &mesh->points[index];
    const bool is_free = !point->is_locked && !point->is_frozen;
    point->is_held = is_free && point->valence > MAX_VALENCE;
    mesh->keys[index] = NO_KEY;
    if (is_free && point->valence && point->valence <= MAX_VALENCE) {
        Fan fan;
        gather_fan(mesh, index, &fan);
        kiln_rank_fan(mesh, &fan);
    }
}

void kiln_rank_fan(const CollapseMesh *mesh, const Fan *fan) {
    Candidates list;
    kiln_list_candidates(mesh, fan, &list);
    const uint32_t best = cheapest(&list);
    mesh->points[fan->point].target = list.points[best];
    mesh->keys[fan->point] = key_of(list.costs[best]);
}

// Returns what the change of values adds to the point's `linear`.
static Float4 merge_wedge(const CollapseMesh *mesh, uint32_t point, size_t from, size_t to, Float4 move) {
    const size_t groups = mesh->attribute_groups;
    Float4 added = {0, 0, 0, wedge_error(mesh, from, to, move)};
    for (size_t group = 0; group < groups; group++) {
        const WedgeQuadric own = mesh->wedge_quadrics[from * groups + group];
        WedgeQuadric *sum = &mesh->wedge_quadrics[to * groups + group];
        const Float4 change = mesh->values[to * groups + group] - mesh->values[from * groups + group];
        const Lanes pull = lanes_scale(own.gradient, change);
        added -= (Float4){float4_sum(pull.x), float4_sum(pull.y), float4_sum(pull.z), 0};
        sum->residual += lanes_dot(own.gradient, lanes_splat(move)) - change * own.weight;
        if (from != to) {
            *sum = (WedgeQuadric){lanes_add(sum->gradient, own.gradient), sum->residual + own.residual,
                                  sum->weight + own.weight};
        }
    }
    if (from != to) {
        mesh->wedges[from].parent = (uint32_t)to;
        mesh->wedges[from].merged_at = point;
    }
    return added;
}

Strain kiln_strain_of(const CollapseMesh *mesh, size_t from, size_t to) {
    float at_rest = 0;
    Float4 highest = {0};
    Float4 differences = {0};
    for (size_t group = 0; group < SHAPE_GROUPS; group++) {
        const Float4 errors =
            shape_errors(&mesh->shape_quadrics[from * SHAPE_GROUPS + group], shape_offset(mesh, from, to, group));
        const Float4 distances = float4_sqrt(float4_abs(errors) / (mesh->quadrics[from].rows[0][3] + TINY));
        at_rest = group ? at_rest : distances[0];
        highest = kiln_float4_max(highest, distances);
        differences = kiln_float4_max(differences, float4_abs(distances - at_rest));
    }
    return (Strain){at_rest, float4_highest(highest) - at_rest, float4_highest(differences)};
}

static void merge_shapes(const CollapseMesh *mesh, size_t from, size_t to) {
    for (size_t group = 0; group < SHAPE_GROUPS; group++) {
        const ShapeQuadric *own = &mesh->shape_quadrics[from * SHAPE_GROUPS + group];
        ShapeQuadric *sum = &mesh->shape_quadrics[to * SHAPE_GROUPS + group];
        const Lanes move = shape_offset(mesh, from, to, group);
        *sum = (ShapeQuadric){lanes_add(sum->diagonal, own->diagonal), lanes_add(sum->mixed, own->mixed),
                              lanes_add(sum->linear, shape_half_gradient(own, move)),
                              sum->constant + shape_errors(own, move)};
    }
}

void kiln_quadrics_merge(const CollapseMesh *mesh, const Fan *fan, Target target) {
    const Quadric *own = &mesh->quadrics[fan->point];
    const Float4 move = mesh->positions[target.point] - mesh->positions[fan->point];
    Float4 linear = half_gradient(own, move);
    linear[3] = quadric_error(own, move);
    if (fan->has_seam) {
        WedgeList list;
        uint32_t results[MAX_VALENCE] = {0};
        list_wedges(mesh, fan, &list);
        map_wedges(mesh, fan, &list, target.point, linear[3], results);
        for (uint32_t i = 0; i < list.count; i++) {
            linear += merge_wedge(mesh, fan->point, list.wedges[i], results[i], move);
        }
    } else {
        linear += merge_wedge(mesh, fan->point, fan->blades[0].wedge, target.wedge, move);
    }
    Quadric *sum = &mesh->quadrics[target.point];
    for (size_t row = 0; row < 3; row++) {
        sum->rows[row] += own->rows[row];
    }
    sum->linear += linear;
    if (mesh->shape_positions) {
        merge_shapes(mesh, fan->point, target.point);
    }
}
