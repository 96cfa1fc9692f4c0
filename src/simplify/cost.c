// Evaluates the quadrics for the collapses of a point, decides what becomes of its wedges, and merges the quadrics.
#include "simplify/quadrics.h"

// A wedge that has no counterpart at the other end moves there, and is one more vertex to store. That multiplies the
// cost by this.
#define MOVED_WEDGE_FACTOR TUNE(CARRY, 2)
// Where nothing else decides, as on a plane, short edges go first. That keeps triangles even and fans small.
#define LENGTH_WEIGHT TUNE(LENGTH, 1e-6)
// Of each shape, beside the rest shape's own quadric.
#define SHAPE_WEIGHT TUNE(SHAPE, 0.25)
#define MEMORY TUNE(MEMORY, 0)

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
        sum += shape_errors(&mesh->shape_quadrics[from * SHAPE_GROUPS + group],
                            lanes_sub(mesh->shape_positions[to * SHAPE_GROUPS + group],
                                      mesh->shape_positions[from * SHAPE_GROUPS + group]));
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

typedef struct WedgeMap {
    uint32_t from[MAX_VALENCE];
    uint32_t to[MAX_VALENCE]; // the same for a wedge that moves
    uint32_t count;
    uint32_t matched; // those that share a face with the target, which come first
} WedgeMap;

static bool is_mapped(const WedgeMap *map, uint32_t wedge) {
    for (uint32_t i = 0; i < map->count; i++) {
        if (map->from[i] == wedge) {
            return true;
        }
    }
    return false;
}

// The wedge at the target that is most like `wedge`, within the island that a matched one leads to; or `wedge` itself.
static uint32_t borrow_wedge(const CollapseMesh *mesh, const WedgeMap *map, uint32_t wedge, uint32_t target,
                             Float4 move, float *error) {
    uint32_t best = wedge;
    for (uint32_t i = 0; i < map->matched; i++) {
        if (mesh->wedges[map->from[i]].island != mesh->wedges[wedge].island) {
            continue;
        }
        const uint32_t first = mesh->first_wedges[target];
        const uint32_t end = KILN_MIN(mesh->first_wedges[target + 1], first + MAX_VALENCE);
        for (uint32_t own = first; own <= end; own++) {
            const uint32_t other = own < end ? own : map->to[i];
            if (mesh->wedges[other].island == mesh->wedges[map->to[i]].island) {
                const float tried = wedge_error(mesh, wedge, other, move);
                best = tried <= *error ? other : best;
                *error = KILN_MIN(tried, *error);
            }
        }
    }
    return best;
}

// Returns the cost, given the error of the point's quadric.
static float map_wedges(const CollapseMesh *mesh, const Fan *fan, uint32_t target, float error, WedgeMap *map) {
    const Float4 move = mesh->positions[target] - mesh->positions[fan->point];
    map->count = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if ((blade->ahead == target || blade->behind == target) && !is_mapped(map, blade->wedge)) {
            map->from[map->count] = blade->wedge;
            map->to[map->count] = blade->ahead == target ? blade->ahead_wedge : blade->behind_wedge;
            error += wedge_error(mesh, blade->wedge, map->to[map->count++], move);
        }
    }
    map->matched = map->count;
    const float price_of_moving = mesh->source->keeps_wedges ? INFINITY : KILN_MAX(error, 0) * (MOVED_WEDGE_FACTOR - 1);
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if (!is_mapped(map, blade->wedge)) {
            float added = price_of_moving;
            map->from[map->count] = blade->wedge;
            map->to[map->count] = borrow_wedge(mesh, map, blade->wedge, target, move, &added);
            map->count++;
            error += added;
        }
    }
    return error;
}

static inline __attribute__((always_inline)) Candidate candidate_of(const CollapseMesh *mesh, const Fan *fan, uint32_t point, uint32_t wedge) {
    const Quadric *quadric = &mesh->quadrics[fan->point];
    const Float4 move = mesh->positions[point] - mesh->positions[fan->point];
    float cost = quadric_error(quadric, move) + LENGTH_WEIGHT * quadric->rows[0][3] * kiln_float4_dot(move, move);
    if (mesh->shape_positions) {
        cost += shape_error(mesh, fan->point, point);
    }
    if (fan->has_seam) {
        WedgeMap map;
        cost = map_wedges(mesh, fan, point, cost, &map);
    } else if (mesh->attribute_groups) {
        cost += wedge_error(mesh, fan->blades[0].wedge, wedge, move);
    }
    cost -= MEMORY * quadric->linear[3];
    return (Candidate){point, wedge, cost};
}

uint32_t kiln_list_candidates(const CollapseMesh *mesh, const Fan *fan, Candidate *candidates) {
    uint32_t count = 0;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        candidates[count++] = candidate_of(mesh, fan, blade->ahead, blade->ahead_wedge);
        if (!fan->is_closed && !blade_with_ahead(fan, blade->behind)) {
            candidates[count++] = candidate_of(mesh, fan, blade->behind, blade->behind_wedge);
        }
    }
    return count;
}

void kiln_rank_point(const CollapseMesh *mesh, uint32_t index) {
    Point *point = &mesh->points[index];
    const bool is_free = !point->is_locked && !point->is_frozen;
    point->is_held = is_free && point->valence > MAX_VALENCE;
    float least = INFINITY;
    if (is_free && point->valence && point->valence <= MAX_VALENCE) {
        Fan fan;
        Candidate candidates[2 * MAX_VALENCE];
        gather_fan(mesh, index, &fan);
        const uint32_t count = kiln_list_candidates(mesh, &fan, candidates);
        for (uint32_t i = 0; i < count; i++) {
            least = KILN_MIN(candidates[i].cost, least);
        }
    }
    mesh->keys[index] = key_of(least);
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

static float merge_shapes(const CollapseMesh *mesh, size_t from, size_t to) {
    float at_rest = 0;
    Float4 differences = {0};
    for (size_t group = 0; group < SHAPE_GROUPS; group++) {
        const ShapeQuadric *own = &mesh->shape_quadrics[from * SHAPE_GROUPS + group];
        ShapeQuadric *sum = &mesh->shape_quadrics[to * SHAPE_GROUPS + group];
        const Lanes move = lanes_sub(mesh->shape_positions[to * SHAPE_GROUPS + group],
                                     mesh->shape_positions[from * SHAPE_GROUPS + group]);
        const Float4 errors = shape_errors(own, move);
        *sum = (ShapeQuadric){lanes_add(sum->diagonal, own->diagonal), lanes_add(sum->mixed, own->mixed),
                              lanes_add(sum->linear, shape_half_gradient(own, move)), sum->constant + errors};
        const Float4 distances = float4_sqrt(float4_abs(errors) / (mesh->quadrics[from].rows[0][3] + TINY));
        at_rest = group ? at_rest : distances[0];
        differences = kiln_float4_max(differences, float4_abs(distances - at_rest));
    }
    return float4_highest(differences);
}

float kiln_quadrics_merge(const CollapseMesh *mesh, const Fan *fan, Candidate target) {
    const Quadric *own = &mesh->quadrics[fan->point];
    const Float4 move = mesh->positions[target.point] - mesh->positions[fan->point];
    Float4 linear = half_gradient(own, move);
    linear[3] = quadric_error(own, move);
    if (fan->has_seam) {
        WedgeMap map;
        map_wedges(mesh, fan, target.point,
                   linear[3] + (mesh->shape_positions ? shape_error(mesh, fan->point, target.point) : 0), &map);
        for (uint32_t i = 0; i < map.count; i++) {
            linear += merge_wedge(mesh, fan->point, map.from[i], map.to[i], move);
        }
    } else {
        linear += merge_wedge(mesh, fan->point, fan->blades[0].wedge, target.wedge, move);
    }
    Quadric *sum = &mesh->quadrics[target.point];
    for (size_t row = 0; row < 3; row++) {
        sum->rows[row] += own->rows[row];
    }
    sum->linear += linear;
    return mesh->shape_positions ? merge_shapes(mesh, fan->point, target.point) : 0;
}
