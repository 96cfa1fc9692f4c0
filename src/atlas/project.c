// Transfers lightmap UVs by closest points. A triangle takes its UVs from one chart. The likeliest choice is tried
// first, and checked by reading the lightmap at points spread over the triangle. Only if that check fails are other
// charts tried, and smaller triangles in them.
#include "atlas/project.h"

#include "base/buckets.h"
#include "base/hash.h"
#include "mesh/closest.h"
#include "raster/texels.h"

#include <assert.h>
#include <string.h>

struct Projector {
    LitSurface surface;
    TriangleIndex *index;
    uint32_t side;          // of `lit_by`: the atlas's, unless that is very large
    const uint32_t *lit_by; // for each texel, the triangle over its centre, or KILN_NONE
    const uint32_t *slots;  // a hash table of the first corner at each position
    size_t slot_mask;
    const uint32_t *next_corner; // at the same position, with other UVs
    double uv_length;            // the distance on the surface that one unit of UV spans
    double tolerance;            // how far from a point its light may have been computed before that shows
};

static inline void load_corners(const float *floats, Vec3 corners[3]) {
    for (size_t c = 0; c < 3; c++) {
        corners[c] = kiln_vec3_load(floats + c * 3);
    }
}

// UVs are points whose z is 0.
static inline void load_uvs(const float *floats, Vec3 uvs[3]) {
    for (size_t c = 0; c < 3; c++) {
        uvs[c] = (Vec3){floats[c * 2], floats[c * 2 + 1], 0};
    }
}

static inline Vec3 span_normal(const Vec3 corners[3]) {
    return kiln_cross(kiln_sub(corners[1], corners[0]), kiln_sub(corners[2], corners[0]));
}

enum {
    MAX_SIDE = 4096,
    MAX_AT_ONE_POSITION = 16,
};

// Light from a surface that faces away counts as further off by this fraction of the tolerance.
static const double BACK_PENALTY = 0.9;

static Vec3 weights_in(const Vec3 uvs[3], Vec3 point) {
    const Vec3 to[] = {kiln_sub(uvs[0], point), kiln_sub(uvs[1], point), kiln_sub(uvs[2], point)};
    return kiln_scale((Vec3){kiln_cross(to[1], to[2]).z, kiln_cross(to[2], to[0]).z, kiln_cross(to[0], to[1]).z},
                      1 / span_normal(uvs).z);
}

static void light_triangle(const Projector *projector, uint32_t triangle, uint32_t *lit_by) {
    const float *floats = projector->surface.uvs + (size_t)triangle * 6;
    Vec3 uvs[3];
    load_uvs(floats, uvs);
    if (span_normal(uvs).z > 0) {
        kiln_fill_texels((const float *[]){floats, floats + 2, floats + 4}, FILL_HALF_OPEN, triangle, projector->side,
                         lit_by);
    }
}

static size_t slot_of(const Projector *projector, const float position[3]) {
    size_t slot = kiln_hash(position, 3 * sizeof(float), 0) & projector->slot_mask;
    for (;; slot = (slot + 1) & projector->slot_mask) {
        const float *known = projector->slots[slot] == KILN_NONE
                                 ? position
                                 : projector->surface.corners + (size_t)projector->slots[slot] * 3;
        if (known[0] == position[0] && known[1] == position[1] && known[2] == position[2]) {
            return slot;
        }
    }
}

// The first of level 0's corners at exactly this position, or KILN_NONE.
static uint32_t corner_at(const Projector *projector, const float position[3]) {
    return projector->slots[slot_of(projector, position)];
}

static void list_corner(const Projector *projector, uint32_t corner, uint32_t *slots, uint32_t *next) {
    const float *uvs = projector->surface.uvs;
    uint32_t *link = &slots[slot_of(projector, projector->surface.corners + (size_t)corner * 3)];
    for (uint32_t passed = 0; *link != KILN_NONE; link = &next[*link]) {
        const bool is_known = uvs[(size_t)*link * 2] == uvs[(size_t)corner * 2] &&
                              uvs[(size_t)*link * 2 + 1] == uvs[(size_t)corner * 2 + 1];
        if (is_known || ++passed == MAX_AT_ONE_POSITION) {
            return;
        }
    }
    *link = corner;
}

static void measure(Projector *projector) {
    const LitSurface *surface = &projector->surface;
    Box bounds = KILN_EMPTY_BOX;
    double area = 0;
    double uv_area = 0;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        Vec3 corners[3];
        Vec3 uvs[3];
        load_corners(surface->corners + t * 9, corners);
        load_uvs(surface->uvs + t * 6, uvs);
        area += kiln_length(span_normal(corners));
        uv_area += span_normal(uvs).z;
        for (size_t c = 0; c < 3; c++) {
            kiln_box_include(&bounds, corners[c]);
        }
    }
    projector->uv_length = uv_area > 0 ? sqrt(area / uv_area) : 1;
    projector->tolerance = 0.02 * kiln_length(kiln_box_size(&bounds)) + 2 * projector->uv_length / projector->side;
}

Projector *kiln_projector_create(const Tracer *tracer, const LitSurface *surface, Arena *arena) {
    assert(surface->atlas_size > 0 || surface->triangle_count == 0);
    const size_t corner_count = (size_t)surface->triangle_count * 3;
    const uint32_t side = KILN_MIN(surface->atlas_size, MAX_SIDE);
    size_t slot_count = 16;
    while (slot_count < corner_count + corner_count / 4) {
        slot_count *= 2;
    }
    Projector *projector = KILN_ALLOC(arena, Projector, 1);
    uint32_t *lit_by = kiln_unset_indices(arena, (size_t)side * side);
    uint32_t *slots = kiln_unset_indices(arena, slot_count);
    uint32_t *next = kiln_unset_indices(arena, corner_count);
    if (!projector || !lit_by || !slots || !next) {
        return NULL;
    }
    *projector = (Projector){*surface, NULL, side, lit_by, slots, slot_count - 1, .next_corner = next};
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        list_corner(projector, corner, slots, next);
    }
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        light_triangle(projector, t, lit_by);
    }
    measure(projector);
    projector->index = kiln_index_build(tracer, surface->corners, surface->triangle_count);
    return projector->index ? projector : NULL;
}

void kiln_projector_destroy(Projector *projector) {
    kiln_index_destroy(projector ? projector->index : NULL);
}

static double misreading_at(const Projector *projector, int64_t x, int64_t y, Vec3 point, Vec3 normal) {
    const int64_t side = projector->side;
    const uint32_t triangle = x >= 0 && y >= 0 && x < side && y < side ? projector->lit_by[y * side + x] : KILN_NONE;
    if (triangle == KILN_NONE) {
        return INFINITY;
    }
    Vec3 corners[3];
    Vec3 uvs[3];
    load_corners(projector->surface.corners + (size_t)triangle * 9, corners);
    load_uvs(projector->surface.uvs + (size_t)triangle * 6, uvs);
    const Vec3 lit = kiln_blend(
        corners, weights_in(uvs, (Vec3){((double)x + 0.5) / (double)side, ((double)y + 0.5) / (double)side, 0}));
    const bool faces_away = kiln_dot(kiln_normalize(span_normal(corners)), normal) < -0.5;
    return kiln_length(kiln_sub(lit, point)) + (faces_away ? BACK_PENALTY * projector->tolerance : 0);
}

// How far from `point` the light was computed that is read at `uv`, by the best of the texels around it. Light from
// the side opposite to `normal` counts as far. Infinite if none is lit.
static double misreading_near(const Projector *projector, Vec3 uv, Vec3 point, Vec3 normal) {
    const int64_t x = (int64_t)(uv.x * projector->side);
    const int64_t y = (int64_t)(uv.y * projector->side);
    double least = misreading_at(projector, x, y, point, normal);
    // Lightmappers spread each chart's light a texel or two into its gutter.
    for (int64_t ring = 1; ring <= 2 && least > projector->tolerance; ring++) {
        for (int64_t dy = -ring; dy <= ring; dy++) {
            for (int64_t dx = -ring; dx <= ring; dx += dy == -ring || dy == ring ? 1 : 2 * ring) {
                const double misreading = misreading_at(projector, x + dx, y + dy, point, normal);
                least = KILN_MIN(least, misreading);
            }
        }
    }
    return least;
}

enum {
    MAX_CHARTS_TRIED = 6,
    MAX_DIVISIONS = 6,
};

// Where a triangle looks for charts, as weights of its corners.
static const Vec3 PROBES[MAX_CHARTS_TRIED + 1] = {
    {1.0 / 3, 1.0 / 3, 1.0 / 3}, {0.45, 0.45, 0.1}, {0.1, 0.45, 0.45}, {0.45, 0.1, 0.45},
    {0.7, 0.15, 0.15},           {0.15, 0.7, 0.15}, {0.15, 0.15, 0.7}};

typedef struct Hit {
    uint32_t triangle; // KILN_NONE when nothing was found
    Vec3 point;
    Vec3 uv;
    double cost;
} Hit;

typedef struct Subject {
    const Projector *projector;
    uint32_t group;
    Vec3 corners[3];
    Vec3 normal;
    uint32_t divisions; // of each side, which give its square in sample points
    double slack;       // for how far the triangle itself lies from level 0
    Vec3 best[3];
    double best_score;
    bool is_good;
} Subject;

typedef struct Search {
    const Subject *subject;
    Vec3 point;
    const Hit *anchor; // if set, only its chart is searched
    uint32_t avoided;  // a chart that is not searched, or KILN_NONE
    Hit hit;
} Search;

static double consider(void *context, uint32_t triangle) {
    Search *search = context;
    const Projector *projector = search->subject->projector;
    const LitSurface *surface = &projector->surface;
    const Hit *anchor = search->anchor;
    if (anchor ? surface->charts[triangle] != surface->charts[anchor->triangle]
               : surface->groups[triangle] != search->subject->group || surface->charts[triangle] == search->avoided) {
        return search->hit.cost;
    }
    Vec3 corners[3];
    Vec3 uvs[3];
    load_corners(surface->corners + (size_t)triangle * 9, corners);
    const Vec3 weights = kiln_closest_weights(corners, search->point);
    Hit hit = {triangle, .point = kiln_blend(corners, weights)};
    hit.cost = kiln_length(kiln_sub(hit.point, search->point));
    if (hit.cost > search->hit.cost) {
        return search->hit.cost;
    }
    load_uvs(surface->uvs + (size_t)triangle * 6, uvs);
    hit.uv = kiln_blend(uvs, weights);
    // The other side of a thin wall is close, but faces away. The other side of a chart's own cut is far in the atlas.
    const double turn = (anchor ? 0 : 0.5) - kiln_dot(kiln_normalize(span_normal(corners)), search->subject->normal);
    hit.cost += projector->tolerance * KILN_MIN(KILN_MAX(turn, 0), BACK_PENALTY);
    if (anchor) {
        const double in_atlas = kiln_length(kiln_sub(hit.uv, anchor->uv)) * projector->uv_length;
        hit.cost += KILN_MAX(in_atlas - 1.5 * kiln_length(kiln_sub(hit.point, anchor->point)), 0);
    } else if (hit.cost <= search->hit.cost &&
               misreading_near(projector, hit.uv, hit.point, (Vec3){0}) > projector->tolerance) {
        // A chart that is thinner than a texel misses the centres of texels for long stretches.
        hit.cost += projector->tolerance;
    }
    if (hit.cost < search->hit.cost || (hit.cost == search->hit.cost && triangle < search->hit.triangle)) {
        search->hit = hit;
    }
    return search->hit.cost;
}

static Hit find_closest(const Subject *subject, Vec3 point, const Hit *anchor) {
    Search search = {subject, point, anchor, KILN_NONE, {KILN_NONE, .cost = INFINITY}};
    kiln_index_visit_near(subject->projector->index, point, anchor ? consider(&search, anchor->triangle) : INFINITY,
                          consider, &search);
    return search.hit;
}

// The middles of the equal triangles that dividing each side gives.
static Vec3 sample_weights(uint32_t divisions, uint32_t sample) {
    const uint32_t row = sample / divisions;
    const uint32_t column = sample % divisions;
    const bool is_upright = row + column < divisions;
    const double y = (is_upright ? row + 1.0 / 3 : divisions - row - 1.0 / 3) / divisions;
    const double z = (is_upright ? column + 1.0 / 3 : divisions - column - 1.0 / 3) / divisions;
    return (Vec3){1 - y - z, y, z};
}

// `handicap` is a fraction of the samples that count as wrong, so that a distorted choice does not win narrowly.
static void try_uvs(Subject *subject, const Vec3 uvs[3], double handicap) {
    const uint32_t count = subject->divisions * subject->divisions;
    const double tolerance = subject->projector->tolerance + subject->slack;
    double score = handicap * count;
    bool strays = false;
    for (uint32_t sample = 0; sample < count && score < subject->best_score; sample++) {
        const Vec3 weights = sample_weights(subject->divisions, sample);
        const double fraction = misreading_near(subject->projector, kiln_blend(uvs, weights),
                                                kiln_blend(subject->corners, weights), subject->normal) /
                                tolerance;
        strays |= !(fraction <= 0.8);
        // Without a jump at the tolerance, so that a small move in the right direction shows.
        score += fraction <= 1 ? 0.2 * fraction * fraction : KILN_MIN(0.2 + 2 * (fraction - 1), 1);
    }
    if (score < subject->best_score) {
        memcpy(subject->best, uvs, sizeof subject->best);
        subject->best_score = score;
        subject->is_good = !strays;
    }
}

static bool is_true_to_shape(const Subject *subject, const Vec3 uvs[3]) {
    bool is_true = span_normal(uvs).z > 0;
    for (size_t c = 0; is_true && c < 3; c++) {
        is_true = kiln_length(kiln_sub(uvs[c], uvs[(c + 1) % 3])) * subject->projector->uv_length <=
                  2 * kiln_length(kiln_sub(subject->corners[c], subject->corners[(c + 1) % 3]));
    }
    return is_true;
}

static Vec3 uv_of(const Projector *projector, uint32_t corner) {
    return (Vec3){projector->surface.uvs[(size_t)corner * 2], projector->surface.uvs[(size_t)corner * 2 + 1], 0};
}

// Most levels are made of level 0's own vertices, and most of their triangles lie within one chart.
static void try_own_corners(Subject *subject) {
    const Projector *projector = subject->projector;
    const uint32_t *charts = projector->surface.charts;
    const uint32_t *next = projector->next_corner;
    uint32_t firsts[3];
    for (size_t c = 0; c < 3; c++) {
        float position[3];
        kiln_vec3_store(position, subject->corners[c]);
        firsts[c] = corner_at(projector, position);
    }
    for (uint32_t a = firsts[0]; a != KILN_NONE; a = next[a]) {
        for (uint32_t b = firsts[1]; b != KILN_NONE && projector->surface.groups[a / 3] == subject->group;
             b = next[b]) {
            for (uint32_t c = firsts[2]; c != KILN_NONE && charts[b / 3] == charts[a / 3]; c = next[c]) {
                const Vec3 uvs[] = {uv_of(projector, a), uv_of(projector, b), uv_of(projector, c)};
                if (charts[c / 3] == charts[a / 3] && is_true_to_shape(subject, uvs)) {
                    try_uvs(subject, uvs, 0);
                }
            }
        }
    }
}

static void try_chart(Subject *subject, const Hit *anchor, double handicap) {
    Vec3 uvs[3];
    for (size_t c = 0; c < 3; c++) {
        const Hit hit = find_closest(subject, subject->corners[c], anchor);
        uvs[c] = hit.triangle == KILN_NONE ? anchor->uv : hit.uv;
    }
    try_uvs(subject, uvs, handicap);
    // A chart need not be convex, so what lies between its points may be a gutter or another chart.
    for (int step = 1; !subject->is_good && step <= 4; step++) {
        Vec3 shrunk[3];
        for (size_t c = 0; c < 3; c++) {
            shrunk[c] = kiln_add(anchor->uv, kiln_scale(kiln_sub(uvs[c], anchor->uv), 1 - step / 4.0));
        }
        try_uvs(subject, shrunk, handicap + 0.005 * step);
    }
}

// The closest chart may be too thin or too small all over, so that every probe finds it and none is served.
static void try_second_chart(Subject *subject, uint32_t closest) {
    const Vec3 middle = kiln_blend(subject->corners, PROBES[0]);
    const double reach = subject->slack + subject->projector->tolerance / 2;
    Search search = {subject, middle, NULL, closest, {KILN_NONE, .cost = reach}};
    kiln_index_visit_near(subject->projector->index, middle, reach, consider, &search);
    if (search.hit.triangle != KILN_NONE) {
        try_chart(subject, &search.hit, 0.02);
    }
}

static void try_nearby_charts(Subject *subject) {
    uint32_t closest = KILN_NONE;
    for (size_t i = 0; !subject->is_good && i < KILN_COUNT_OF(PROBES); i++) {
        const Vec3 point = kiln_blend(subject->corners, PROBES[i]);
        const Hit anchor = find_closest(subject, point, NULL);
        if (anchor.triangle == KILN_NONE) {
            return;
        }
        if (i == 0) {
            subject->slack = kiln_length(kiln_sub(anchor.point, point));
            closest = subject->projector->surface.charts[anchor.triangle];
        }
        try_chart(subject, &anchor, 0);
    }
    if (!subject->is_good) {
        try_second_chart(subject, closest);
    }
}

static double longest_side(const Vec3 corners[3]) {
    double longest = 0;
    for (size_t c = 0; c < 3; c++) {
        longest = KILN_MAX(longest, kiln_length(kiln_sub(corners[c], corners[(c + 1) % 3])));
    }
    return longest;
}

typedef struct Nearness {
    const Subject *subject;
    Vec3 point;
    double reach; // 0 once a triangle is found within it
} Nearness;

static double stop_if_near(void *context, uint32_t triangle) {
    Nearness *nearness = context;
    const LitSurface *surface = &nearness->subject->projector->surface;
    if (nearness->reach > 0 && surface->groups[triangle] == nearness->subject->group) {
        Vec3 corners[3];
        load_corners(surface->corners + (size_t)triangle * 9, corners);
        const Vec3 closest = kiln_blend(corners, kiln_closest_weights(corners, nearness->point));
        nearness->reach = kiln_length(kiln_sub(closest, nearness->point)) < nearness->reach ? 0 : nearness->reach;
    }
    return nearness->reach;
}

// A point may read light from beyond the tolerance by as much as it lies off level 0 itself.
static bool strays_at(const Subject *subject, Vec3 weights) {
    const Projector *projector = subject->projector;
    const Vec3 point = kiln_blend(subject->corners, weights);
    const double excess =
        misreading_near(projector, kiln_blend(subject->best, weights), point, (Vec3){0}) - projector->tolerance;
    if (excess <= 0 || excess == INFINITY) {
        return excess > 0;
    }
    Nearness nearness = {subject, point, excess};
    kiln_index_visit_near(projector->index, point, excess, stop_if_near, &nearness);
    return nearness.reach == 0;
}

// The samples follow Roberts's R2 sequence. They are not those that chose the UVs, which would flatter the choice.
static double stray_area(const Subject *subject, double sample_area) {
    const double area = kiln_length(span_normal(subject->corners)) / 2;
    if (!(area > 0)) {
        return 0;
    }
    const double texel = subject->projector->uv_length / subject->projector->side;
    const uint32_t count = (uint32_t)(area / KILN_MAX(sample_area, texel * texel)) +
                           (subject->is_good ? subject->divisions - 1 : 8 * subject->divisions);
    uint32_t strays = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double y = (uint32_t)(0x80000000U + i * 0xC13FA9A9U) * 0x1p-32;
        const double z = (uint32_t)(0x40000000U + i * 0x91E10DA6U) * 0x1p-32;
        strays += strays_at(subject, y + z <= 1 ? (Vec3){1 - y - z, y, z} : (Vec3){y + z - 1, 1 - y, 1 - z});
    }
    return strays ? area * strays / count : 0;
}

// Swaps the last two corners of a reversed triangle, in either direction.
static void copy_wound(const LevelView *view, const Vec3 from[3], Vec3 to[3]) {
    to[0] = from[0];
    to[1] = from[view->is_reversed ? 2 : 1];
    to[2] = from[view->is_reversed ? 1 : 2];
}

static Subject subject_of(const LevelView *view, const Vec3 corners[3]) {
    const Projector *projector = view->projector;
    Subject subject = {projector, view->group, .best_score = INFINITY};
    copy_wound(view, corners, subject.corners);
    subject.normal = kiln_normalize(span_normal(subject.corners));
    // About a sample for every four texels along a side.
    const double texels = longest_side(corners) / projector->uv_length * projector->side;
    subject.divisions = texels < 4 * MAX_DIVISIONS ? (uint32_t)(texels / 4) + 1 : MAX_DIVISIONS;
    return subject;
}

// The light of its middle serves all of a triangle that is smaller than the tolerance.
static void try_one_texel(Subject subject, double sample_area, Projection *projection) {
    const Hit hit = find_closest(&subject, kiln_blend(subject.corners, PROBES[0]), NULL);
    subject.best[0] = subject.best[1] = subject.best[2] = hit.uv;
    const double area = stray_area(&subject, sample_area);
    if (area < projection->stray_area) {
        *projection = (Projection){{hit.uv, hit.uv, hit.uv}, area};
    }
}

Projection kiln_project_triangle(const LevelView *view, const Vec3 corners[3], const Vec3 *known_uvs) {
    Subject subject = subject_of(view, corners);
    if (known_uvs) {
        Vec3 uvs[3];
        copy_wound(view, known_uvs, uvs);
        try_uvs(&subject, uvs, 0);
    } else {
        try_own_corners(&subject);
    }
    try_nearby_charts(&subject);
    Projection projection = {.stray_area = stray_area(&subject, view->sample_area)};
    copy_wound(view, subject.best, projection.uvs);
    if (projection.stray_area > 0 && longest_side(corners) < view->projector->tolerance) {
        try_one_texel(subject, view->sample_area, &projection);
    }
    return projection;
}

uint32_t kiln_closest_chart(const LevelView *view, const Vec3 corners[3], Vec3 weights) {
    const Subject subject = subject_of(view, corners);
    const Hit hit = find_closest(&subject, kiln_blend(corners, weights), NULL);
    return hit.triangle == KILN_NONE ? KILN_NONE : view->projector->surface.charts[hit.triangle];
}

double kiln_projector_tolerance(const Projector *projector) {
    return projector->tolerance;
}
