// Grows patches of triangles that face about the same way, and projects each onto its plane.
#include "atlas/chart/draft.h"
#include "base/buckets.h"

#include <assert.h>

enum {
    MAX_CURVED_TRIANGLES = KILN_MAX_RELAXED_TRIANGLES / 4, // leaves room to merge
    MAX_HALVINGS = 10,
    SIZE_CLASSES = 32
};

// Cosines of the angle that a triangle may make with its patch: any, one under a texel, and one in a full patch.
static const double PATCH_CONE = 0.92;
static const double SPECK_CONE = 0.75;
static const double FLAT_CONE = 0.9999;

static const double CUTS_TO_OPEN_RING = 4;

// A mark in `patch_of` for a triangle whose patch is being halved; the other side has the next lower number.
static const uint32_t FIRST_HALF = KILN_NONE - 1;

typedef struct Grower {
    Draft *draft;
    uint32_t *members;       // a stack: the patch, then the parts that it is being cut into
    uint32_t *first_corners; // for each vertex, where it was last seen
    KILN_ARRAY(Vec2) outline;
} Grower;

typedef struct Patch {
    uint32_t *triangles;
    uint32_t count;
    Vec3 normal;
} Patch;

static bool may_join(const Draft *draft, const ChartTriangle *facet, const Patch *patch, Vec3 seed_normal) {
    if (patch->count == KILN_MAX_CHART_TRIANGLES) {
        return false;
    }
    if (facet->is_sliver && facet->area < draft->texel * draft->texel) {
        return true;
    }
    const double agreement = kiln_dot(facet->normal, patch->normal);
    if (patch->count >= MAX_CURVED_TRIANGLES) {
        return agreement > FLAT_CONE;
    }
    const double cone = facet->area < draft->texel * draft->texel ? SPECK_CONE : PATCH_CONE;
    return agreement > cone && kiln_dot(facet->normal, seed_normal) > 2 * cone - 1;
}

static Patch grow(const Grower *grower, uint32_t seed) {
    const Draft *draft = grower->draft;
    const ChartSurface *surface = draft->surface;
    const Vec3 seed_normal = surface->facets[seed].normal;
    Patch patch = {grower->members, 1, seed_normal};
    Vec3 sum = {0};
    patch.triangles[0] = seed;
    draft->patch_of[seed] = draft->clusters.count;
    for (uint32_t i = 0; i < patch.count; i++) {
        const uint32_t triangle = patch.triangles[i];
        sum = kiln_add(sum, kiln_scale(surface->facets[triangle].normal, surface->facets[triangle].area));
        if (i < 8 || i % 8 == 0) {
            patch.normal = kiln_normalize(sum);
        }
        for (uint32_t edge = triangle * 3; edge < triangle * 3 + 3; edge++) {
            const uint32_t other = surface->twins[edge] / 3;
            if (surface->twins[edge] != KILN_NONE && draft->patch_of[other] == KILN_NONE &&
                may_join(draft, &surface->facets[other], &patch, seed_normal)) {
                draft->patch_of[other] = draft->clusters.count;
                patch.triangles[patch.count++] = other;
            }
        }
    }
    patch.normal = kiln_dot(sum, seed_normal) > 0 ? kiln_normalize(sum) : seed_normal;
    return patch;
}

static void project(const Draft *draft, const Patch *patch) {
    const Vec3 aside = fabs(patch->normal.x) < 0.7 ? (Vec3){1, 0, 0} : (Vec3){0, 1, 0};
    const Vec3 up = kiln_normalize(kiln_cross(patch->normal, aside));
    const Vec3 right = kiln_cross(up, patch->normal);
    const Vec3 origin = kiln_corner_position(draft->surface, patch->triangles[0] * 3);
    for (uint32_t i = 0; i < patch->count; i++) {
        for (uint32_t corner = patch->triangles[i] * 3; corner < patch->triangles[i] * 3 + 3; corner++) {
            const Vec3 offset = kiln_sub(kiln_corner_position(draft->surface, corner), origin);
            draft->places[corner] = (Vec2){kiln_dot(offset, right), kiln_dot(offset, up)};
        }
    }
}

// Also glues the patch's inner edges, and no others.
static bool describe(Grower *grower, const Patch *patch, Cluster *cluster) {
    const Draft *draft = grower->draft;
    if (!KILN_RESERVE(grower->outline, (size_t)patch->count * 6 + 2)) {
        return false;
    }
    *cluster = (Cluster){.triangle_count = patch->count};
    uint32_t outline_count = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        const uint32_t triangle = patch->triangles[i];
        cluster->area += draft->surface->facets[triangle].area;
        for (uint32_t edge = triangle * 3; edge < triangle * 3 + 3; edge++) {
            const uint32_t twin = draft->surface->twins[edge];
            draft->glued[edge] = twin != KILN_NONE && draft->patch_of[twin / 3] == draft->patch_of[triangle];
            if (!draft->glued[edge]) {
                grower->outline.items[outline_count++] = draft->places[edge];
                cluster->perimeter += kiln_length(kiln_edge_vector(draft->surface, edge));
            }
        }
    }
    kiln_hull_create(grower->outline.items, outline_count, &cluster->hull);
    return true;
}

// Rings and spiders are cut up here; merging joins again the parts that pack better together.
static bool is_awkward(const Draft *draft, const Cluster *cluster) {
    const double hollow = cluster->hull.area - cluster->area;
    const double cut_cost = CUTS_TO_OPEN_RING * (kiln_cluster_thickness(cluster) + draft->gap) * draft->gap;
    return (hollow > cluster->area && hollow * KILN_HOLLOW_COST > cut_cost) ||
           kiln_hull_is_longer(&cluster->hull, draft->longest_side);
}

static bool keep(const Grower *grower, const Patch *patch, const Cluster *cluster) {
    Draft *draft = grower->draft;
    for (uint32_t i = 0; i < patch->count; i++) {
        const uint32_t triangle = patch->triangles[i];
        draft->cluster_of[triangle] = draft->clusters.count;
        for (uint32_t corner = triangle * 3; corner < triangle * 3 + 3; corner++) {
            uint32_t *first = &grower->first_corners[draft->surface->indices[corner]];
            if (*first == KILN_NONE || draft->cluster_of[*first / 3] != draft->clusters.count) {
                *first = corner;
            }
            draft->corner_sets[corner] = *first;
        }
    }
    return KILN_PUSH(draft->clusters, *cluster);
}

// False if all the triangles are on one side.
static bool mark_halves(const Draft *draft, const Patch *patch, const Hull *hull) {
    const HullFrame frame = kiln_hull_frame(hull);
    uint32_t beyond_count = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        const Vec2 *places = draft->places + (size_t)patch->triangles[i] * 3;
        const double along = kiln_dot2(kiln_add2(kiln_add2(places[0], places[1]), places[2]), frame.axis) / 3;
        const bool is_beyond = along > frame.start + frame.length / 2;
        draft->patch_of[patch->triangles[i]] = FIRST_HALF - is_beyond;
        beyond_count += is_beyond;
    }
    return beyond_count > 0 && beyond_count < patch->count;
}

// Fills `part` with the triangles connected to `seed` on its side.
static void collect_part(const Draft *draft, uint32_t seed, Patch *part) {
    const uint32_t side = draft->patch_of[seed];
    part->triangles[0] = seed;
    part->count = 1;
    draft->patch_of[seed] = draft->clusters.count;
    for (uint32_t i = 0; i < part->count; i++) {
        for (uint32_t edge = part->triangles[i] * 3; edge < part->triangles[i] * 3 + 3; edge++) {
            const uint32_t twin = draft->surface->twins[edge];
            if (draft->glued[edge] && draft->patch_of[twin / 3] == side) {
                draft->patch_of[twin / 3] = draft->clusters.count;
                part->triangles[part->count++] = twin / 3;
            }
        }
    }
}

static bool add_patch(Grower *grower, const Patch *patch, uint32_t halvings) {
    assert(patch->count > 0 && patch->count <= KILN_MAX_CHART_TRIANGLES && halvings <= MAX_HALVINGS);
    const Draft *draft = grower->draft;
    assert(patch->triangles + patch->count <=
           grower->members + (size_t)draft->surface->triangle_count * (halvings + 1));
    Cluster cluster;
    if (!describe(grower, patch, &cluster)) {
        return false;
    }
    if (halvings == MAX_HALVINGS || patch->count <= 2 || !is_awkward(draft, &cluster)) {
        return keep(grower, patch, &cluster);
    }
    halvings = mark_halves(draft, patch, &cluster.hull) ? halvings + 1 : MAX_HALVINGS;
    for (uint32_t i = 0; i < patch->count; i++) {
        if (draft->patch_of[patch->triangles[i]] >= FIRST_HALF - 1) {
            Patch part = {.triangles = patch->triangles + patch->count};
            collect_part(draft, patch->triangles[i], &part);
            if (!add_patch(grower, &part, halvings)) {
                return false;
            }
        }
    }
    return true;
}

// Large triangles seed first, since theirs are the planes that matter.
static Buckets order_seeds(const ChartSurface *surface, Arena *scratch) {
    uint32_t *classes = KILN_ALLOC(scratch, uint32_t, surface->triangle_count);
    double largest = 0;
    for (uint32_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        largest = KILN_MAX(largest, surface->facets[triangle].area);
    }
    for (uint32_t triangle = 0; classes && triangle < surface->triangle_count; triangle++) {
        const double area = surface->facets[triangle].area;
        const uint64_t ratio = area > 0 ? (uint64_t)KILN_MIN(largest / area, 0x1p62) : 0;
        classes[triangle] = ratio ? (uint32_t)(63 - __builtin_clzll(ratio)) / 2 : KILN_NONE;
    }
    return classes ? kiln_buckets_create(scratch, classes, surface->triangle_count, SIZE_CLASSES) : (Buckets){0};
}

bool kiln_draft_grow_patches(Draft *draft) {
    const ChartSurface *surface = draft->surface;
    Arena scratch = {0};
    Grower grower = {.draft = draft,
                     .members = KILN_ALLOC(&scratch, uint32_t, (size_t)surface->triangle_count * (MAX_HALVINGS + 1)),
                     .first_corners = kiln_unset_indices(&scratch, surface->vertex_count)};
    const Buckets seeds = order_seeds(surface, &scratch);
    bool ok = grower.members && grower.first_corners && seeds.starts;
    for (uint32_t i = 0; ok && i < seeds.starts[SIZE_CLASSES]; i++) {
        if (draft->patch_of[seeds.members[i]] == KILN_NONE) {
            const Patch patch = grow(&grower, seeds.members[i]);
            project(draft, &patch);
            ok = add_patch(&grower, &patch, 0);
        }
    }
    kiln_heap_free(grower.outline.items);
    kiln_arena_free(&scratch);
    return ok;
}
