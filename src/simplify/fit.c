// Least squares between samples of the original and the places of the faces that are nearest to them, as in Hoppe and
// others, "Mesh Optimization" (1993). A collapsed mesh lies inside what is convex and outside what is concave; a fitted
// one passes through the middle of both.
#include "simplify/fit.h"

#include "mesh/closest.h"
#include "simplify/fan.h"

#include <string.h>

// Holds a point back along the surface, where nothing else does. It is relative to the point's area.
static const float DAMPING = 0.02F;
// A point moves by at most this fraction of the height of its faces, so that none turns over.
static const float MAX_MOVE = 0.5F;
// The sweeps move all points at once, and neighbours that each make up for the same error would overshoot.
static const float RELAXATION = 0.8F;

enum {
    JOB_SIZE = 4096,
    MAX_WALK = 4,
    SWEEPS = 6,
};

// One of three samples of an original triangle, each nearer to one corner, and its place on a face.
typedef struct Match {
    uint32_t face; // KILN_NONE when none is like it
    float weights[3];
    float area;
} Match;

// What the samples on one face ask of its corners. Planes are taken to be the face's own.
typedef struct FaceSums {
    float mass[3][3]; // the products of the weights, by area
    float heights[3]; // of the samples above the face, by weight and area
    Float4 normal;
} FaceSums;

typedef struct Fitting {
    const CollapseMesh *mesh;
    Triangles original;
    const uint32_t *original_wedges;
    Fit fit;
    Match *matches;
    FaceSums *sums;
    Float4 *targets;    // for each face's corner and group of attributes: the samples' differences, by weight and area
    Float4 *changes[2]; // for each point, or each wedge and group: the last sweep's, and this one's
    bool *is_on_seam;   // for each point
} Fitting;

static Float4 normal_of(const Float4 *positions, const uint32_t points[3]) {
    return float4_cross(positions[points[1]] - positions[points[0]], positions[points[2]] - positions[points[0]]);
}

static Float4 sample_of(const Float4 *values, size_t stride, const uint32_t *indices, size_t corner) {
    const uint32_t *triangle = indices + corner / 3 * 3;
    return (values[triangle[0] * stride] + values[triangle[1] * stride] + values[triangle[2] * stride]) * (1 / 6.0F) +
           values[indices[corner] * stride] * 0.5F;
}

typedef struct Search {
    Float4 sample;
    Float4 normal;
    uint32_t face;
    float distance; // squared
} Search;

static void search_four(const Fitting *fitting, const uint32_t *faces, uint32_t count, Search *search) {
    const Face *all = fitting->mesh->faces;
    const Float4 *positions = fitting->fit.positions;
    Lanes corners[3];
    for (size_t c = 0; c < 3; c++) {
        corners[c] =
            lanes_sub(lanes_of(positions[all[faces[0]].points[c]], positions[all[faces[1 % count]].points[c]],
                               positions[all[faces[2 % count]].points[c]], positions[all[faces[3 % count]].points[c]]),
                      lanes_splat(search->sample));
    }
    const Lanes normals = lanes_cross(lanes_sub(corners[1], corners[0]), lanes_sub(corners[2], corners[0]));
    const Float4 distances =
        kiln_float4_select(lanes_dot(normals, lanes_splat(search->normal)) > 0,
                           lanes_squared_triangle_distance(corners[0], corners[1], corners[2]), float4_splat(INFINITY));
    const float least = float4_lowest(distances);
    if (least < search->distance) {
        search->distance = least;
        search->face = faces[float4_find(distances, least) % count];
    }
}

// Keeping to one wedge keeps to the sample's own island, and to its side of a hard edge.
static void search_wedge(const Fitting *fitting, uint32_t point, uint32_t wedge, Search *search) {
    const CollapseMesh *mesh = fitting->mesh;
    uint32_t faces[4] = {0};
    uint32_t count = 0;
    uint32_t corner = mesh->points[point].first_corner;
    for (uint32_t seen = 0; corner != KILN_NONE && seen < MAX_VALENCE; seen++) {
        const Face *face = &mesh->faces[corner / 4];
        faces[count] = corner / 4;
        count += face->wedges[corner % 4] == wedge;
        corner = face->next[corner % 4];
        if (count == 4) {
            search_four(fitting, faces, count, search);
            count = 0;
        }
    }
    if (count) {
        search_four(fitting, faces, count, search);
    }
}

static Match match_sample(const Fitting *fitting, size_t corner) {
    const CollapseMesh *mesh = fitting->mesh;
    Search search = {sample_of(mesh->positions, 1, fitting->original.indices, corner),
                     normal_of(mesh->positions, fitting->original.indices + corner / 3 * 3), KILN_NONE, INFINITY};
    search_wedge(fitting, root_point(mesh, fitting->original.indices[corner]),
                 root_wedge(mesh, fitting->original_wedges[corner]), &search);
    Match match = {KILN_NONE, .area = sqrtf(kiln_float4_dot(search.normal, search.normal))};
    for (uint32_t step = 0; step < MAX_WALK && search.face != match.face; step++) {
        const Face *face = &mesh->faces[match.face = search.face];
        const Float4 *positions = fitting->fit.positions;
        const Vec3 corners[] = {float4_to_vec3(positions[face->points[0]]), float4_to_vec3(positions[face->points[1]]),
                                float4_to_vec3(positions[face->points[2]])};
        kiln_vec3_store(match.weights, kiln_closest_weights(corners, float4_to_vec3(search.sample)));
        if (match.weights[0] * match.weights[1] * match.weights[2] == 0) {
            const size_t c = float4_find((Float4){match.weights[0], match.weights[1], match.weights[2]},
                                         KILN_MAX(match.weights[0], KILN_MAX(match.weights[1], match.weights[2])));
            search_wedge(fitting, face->points[c % 3], face->wedges[c % 3], &search);
        }
    }
    return match;
}

static void match_samples(void *context, size_t job) {
    const Fitting *fitting = context;
    for (size_t i = job * JOB_SIZE; i < KILN_MIN((job + 1) * JOB_SIZE, (size_t)fitting->original.count * 3); i++) {
        fitting->matches[i] = match_sample(fitting, i);
    }
}

static size_t job_count(size_t items) {
    return (items + JOB_SIZE - 1) / JOB_SIZE;
}

static void add_sample(const Fitting *fitting, size_t corner, size_t groups) {
    const CollapseMesh *mesh = fitting->mesh;
    const Match *match = &fitting->matches[corner];
    const Face *face = &mesh->faces[match->face];
    FaceSums *sums = &fitting->sums[match->face];
    const float height = kiln_float4_dot(sample_of(mesh->positions, 1, fitting->original.indices, corner) -
                                             fitting->fit.positions[face->points[0]],
                                         sums->normal);
    for (size_t a = 0; a < 3; a++) {
        sums->heights[a] += match->area * match->weights[a] * height;
        for (size_t b = 0; b < 3; b++) {
            sums->mass[a][b] += match->area * match->weights[a] * match->weights[b];
        }
    }
    for (size_t group = 0; group < groups; group++) {
        Float4 difference = sample_of(mesh->values + group, groups, fitting->original_wedges, corner);
        for (size_t c = 0; c < 3; c++) {
            difference -= mesh->values[face->wedges[c] * groups + group] * match->weights[c];
        }
        for (size_t c = 0; c < 3; c++) {
            fitting->targets[((size_t)match->face * 3 + c) * groups + group] +=
                difference * (match->area * match->weights[c]);
        }
    }
}

// With `groups` of attributes, or none.
static void sum_samples(Fitting *fitting, size_t groups) {
    const CollapseMesh *mesh = fitting->mesh;
    kiln_pool_for(mesh->pool, job_count((size_t)fitting->original.count * 3), match_samples, fitting);
    for (uint32_t f = 0; f < mesh->start.count; f++) {
        fitting->sums[f] =
            (FaceSums){.normal = kiln_float4_unit(normal_of(fitting->fit.positions, mesh->faces[f].points))};
    }
    for (size_t i = 0; i < (size_t)fitting->original.count * 3; i++) {
        if (fitting->matches[i].face != KILN_NONE) {
            add_sample(fitting, i, groups);
        }
    }
}

// Solves the point's own three equations, with its neighbours where the last sweep put them.
static Float4 solve_point(const Fitting *fitting, uint32_t point) {
    const CollapseMesh *mesh = fitting->mesh;
    const Float4 *moves = fitting->changes[0];
    Float4 rows[3] = {0};
    Float4 pull = {0};
    float area = 0;
    float height = INFINITY;
    for (uint32_t corner = mesh->points[point].first_corner; corner != KILN_NONE;
         corner = mesh->faces[corner / 4].next[corner % 4]) {
        const uint32_t *points = mesh->faces[corner / 4].points;
        const FaceSums *sums = &fitting->sums[corner / 4];
        const float *mass = sums->mass[corner % 4];
        const Float4 moved = moves[points[0]] * mass[0] + moves[points[1]] * mass[1] + moves[points[2]] * mass[2];
        pull += sums->normal * (sums->heights[corner % 4] - kiln_float4_dot(moved, sums->normal));
        for (size_t row = 0; row < 3; row++) {
            rows[row] += sums->normal * (sums->normal[row] * mass[corner % 4]);
        }
        const Float4 normal = normal_of(mesh->positions, points);
        const Float4 base =
            mesh->positions[points[(corner % 4 + 1) % 3]] - mesh->positions[points[(corner % 4 + 2) % 3]];
        const float squared = kiln_float4_dot(normal, normal);
        area += sqrtf(squared);
        height = KILN_MIN(squared / (kiln_float4_dot(base, base) + TINY), height);
    }
    const Float4 so_far = moves[point];
    const float inverse = 1 / (area + TINY);
    pull = pull * inverse - so_far * (DAMPING / 2);
    for (size_t row = 0; row < 3; row++) {
        rows[row] *= inverse;
        rows[row][row] += DAMPING / 2;
    }
    const Float4 cofactors[] = {float4_cross(rows[1], rows[2]), float4_cross(rows[2], rows[0]),
                                float4_cross(rows[0], rows[1])};
    Float4 total = so_far + (cofactors[0] * pull[0] + cofactors[1] * pull[1] + cofactors[2] * pull[2]) *
                                (RELAXATION / kiln_float4_dot(rows[0], cofactors[0]));
    const float length = sqrtf(kiln_float4_dot(total, total));
    const float most = MAX_MOVE * sqrtf(height);
    total = length <= most ? total : length < INFINITY ? total * (most / length) : (Float4){0};
    return total;
}

static void sweep_points(void *context, size_t job) {
    const Fitting *fitting = context;
    const CollapseMesh *mesh = fitting->mesh;
    for (size_t p = job * JOB_SIZE; p < KILN_MIN((job + 1) * JOB_SIZE, mesh->point_count); p++) {
        // Where no collapse has changed the surface, it is right already.
        const Point *point = &mesh->points[p];
        const bool is_free = point->valence && !point->is_locked && point->bound > 1e-5F;
        fitting->changes[1][p] = is_free ? solve_point(fitting, (uint32_t)p) : (Float4){0};
    }
}

static void sweep(Fitting *fitting, PoolJob *job, size_t count) {
    memset(fitting->changes[0], 0, count * sizeof(Float4));
    for (uint32_t i = 0; i < SWEEPS; i++) {
        kiln_pool_for(fitting->mesh->pool, job_count(fitting->mesh->point_count), job, fitting);
        Float4 *const newest = fitting->changes[1];
        fitting->changes[1] = fitting->changes[0];
        fitting->changes[0] = newest;
    }
}

static Int4 lanes_kept_on_seams(const SimplifyMesh *source, size_t group) {
    Int4 kept = {0};
    for (size_t k = group * 4; k < KILN_MIN(group * 4 + 4, source->attribute_count); k++) {
        kept[k % 4] = -(int32_t)source->attributes[k].keeps_seams;
    }
    return kept;
}

static void solve_wedge(const Fitting *fitting, const Fan *fan, size_t wedge, size_t group) {
    const CollapseMesh *mesh = fitting->mesh;
    const size_t groups = mesh->attribute_groups;
    const Float4 *changes = fitting->changes[0] + group;
    Float4 pull = {0};
    float weight = 0;
    float area = 0;
    bool is_on_seam = !fan->is_closed;
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        is_on_seam |= mesh->wedges[blade->wedge].island != mesh->wedges[wedge].island || blade->wedge != wedge;
        if (blade->wedge == wedge) {
            const Face *face = &mesh->faces[blade->corner / 4];
            const float *mass = fitting->sums[blade->corner / 4].mass[blade->corner % 4];
            const Float4 normal = normal_of(mesh->positions, face->points);
            pull += fitting->targets[((size_t)blade->corner / 4 * 3 + blade->corner % 4) * groups + group];
            for (size_t c = 0; c < 3; c++) {
                pull -= changes[face->wedges[c] * groups] * mass[c];
            }
            weight += mass[blade->corner % 4];
            area += sqrtf(kiln_float4_dot(normal, normal));
        }
    }
    const Float4 own = changes[wedge * groups];
    const Float4 change = own + (pull - own * (DAMPING * area)) * (RELAXATION / (weight + DAMPING * area + TINY));
    fitting->changes[1][wedge * groups + group] =
        is_on_seam ? kiln_float4_select(lanes_kept_on_seams(mesh->source, group), (Float4){0}, change) : change;
}

static void sweep_wedges(void *context, size_t job) {
    const Fitting *fitting = context;
    const CollapseMesh *mesh = fitting->mesh;
    for (size_t p = job * JOB_SIZE; p < KILN_MIN((job + 1) * JOB_SIZE, mesh->point_count); p++) {
        if (mesh->points[p].is_locked || mesh->points[p].valence > MAX_VALENCE) {
            continue;
        }
        Fan fan;
        gather_fan(mesh, (uint32_t)p, &fan);
        for (uint32_t i = 0; i < (fan.has_seam ? fan.count : KILN_MIN(fan.count, 1)); i++) {
            for (size_t group = 0; group < mesh->attribute_groups; group++) {
                solve_wedge(fitting, &fan, fan.blades[i].wedge, group);
            }
        }
    }
}

// Far from the origin the source's floats are coarse, and what is measured must be what is stored.
static Float4 storable_move(const CollapseMesh *mesh, uint32_t point, Float4 move) {
    const float *position = mesh->source->positions + (size_t)first_vertex(mesh, point) * 3;
    for (size_t axis = 0; axis < 3; axis++) {
        const float moved = position[axis] + (float)(move[axis] / mesh->scale);
        move[axis] = isfinite(moved) ? (float)(((double)moved - position[axis]) * mesh->scale) : 0;
    }
    return move;
}

static void raise_bounds(const CollapseMesh *mesh, const Float4 *positions, Float4 *room) {
    memset(room, 0, mesh->point_count * sizeof *room);
    for (const Face *face = mesh->faces; face < mesh->faces + mesh->start.count; face++) {
        float furthest = 0;
        for (size_t c = 0; c < 3; c++) {
            const Float4 move = positions[face->points[c]] - mesh->positions[face->points[c]];
            furthest = KILN_MAX(kiln_float4_dot(move, move), furthest);
        }
        for (size_t c = 0; c < 3; c++) {
            room[face->points[c]][0] = KILN_MAX(furthest, room[face->points[c]][0]);
        }
    }
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        mesh->points[p].bound += sqrtf(room[p][0]);
    }
}

Fit kiln_fit(const CollapseMesh *mesh, Triangles original, const uint32_t *original_wedges, Arena *arena) {
    assert(arena->failed || mesh->triangle_count == mesh->start.count);
    Arena scratch = {0};
    const size_t value_count = (size_t)mesh->first_wedges[mesh->point_count] * mesh->attribute_groups;
    const size_t room = KILN_MAX(value_count, mesh->point_count);
    Fitting fitting = {mesh,
                       original,
                       original_wedges,
                       {KILN_COPY(arena, Float4, mesh->positions, mesh->point_count),
                        KILN_COPY(arena, Float4, mesh->values, value_count)},
                       KILN_ALLOC(&scratch, Match, (size_t)original.count * 3),
                       KILN_ALLOC(&scratch, FaceSums, mesh->start.count),
                       KILN_ZEROED(&scratch, Float4, (size_t)mesh->start.count * 3 * mesh->attribute_groups),
                       .changes = {KILN_ALLOC(&scratch, Float4, room), KILN_ALLOC(&scratch, Float4, room)}};
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        sum_samples(&fitting, 0);
        sweep(&fitting, sweep_points, mesh->point_count);
        for (uint32_t p = 0; p < mesh->point_count; p++) {
            fitting.fit.positions[p] += storable_move(mesh, p, fitting.changes[0][p]);
        }
    }
    if (!arena->failed && value_count) {
        sum_samples(&fitting, mesh->attribute_groups);
        memset(fitting.changes[1], 0, value_count * sizeof(Float4));
        sweep(&fitting, sweep_wedges, value_count);
        for (size_t i = 0; i < value_count; i++) {
            fitting.fit.values[i] += fitting.changes[0][i];
        }
    }
    if (!arena->failed) {
        raise_bounds(mesh, fitting.fit.positions, fitting.changes[0]);
    }
    kiln_arena_free(&scratch);
    return fitting.fit;
}
