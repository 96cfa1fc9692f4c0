// Each triangle's direction of growing u is weighted by its angle at a corner, and summed over the corner's fan.
#include "mesh/tangents.h"

#include "base/buckets.h"
#include "base/hash.h"
#include "base/union_find.h"
#include "base/vector.h"
#include "mesh/weld.h"

#include <assert.h>
#include <float.h>
#include <string.h>

typedef enum Handedness {
    HANDEDNESS_DIRECT,
    HANDEDNESS_MIRRORED,
    HANDEDNESS_NONE, // the triangle has no area, in space or in the image
} Handedness;

// The corners at a vertex that are joined by edges, and of one handedness, form a fan and share a tangent.
typedef struct Fans {
    const TangentMesh *mesh;
    uint32_t *welded;    // for each corner, the first vertex with its position, normal and UV
    uint8_t *handedness; // of each triangle
    uint32_t *parents;   // leads each corner to the one that stands for its fan
    uint32_t *leaving;   // by far vertex and handedness, the last corner seen whose edge goes there
    float *tangents;
} Fans;

static uint32_t *weld_corners(const TangentMesh *mesh, Arena *arena) {
    const VertexStream streams[] = {kiln_float_stream(mesh->positions, 3), kiln_float_stream(mesh->normals, 3),
                                    kiln_float_stream(mesh->uvs, 2)};
    const uint32_t *firsts = kiln_weld(streams, KILN_COUNT_OF(streams), mesh->vertex_count, arena);
    uint32_t *welded = firsts ? KILN_ALLOC(arena, uint32_t, mesh->index_count) : NULL;
    for (uint32_t c = 0; welded && c < mesh->index_count; c++) {
        assert(mesh->indices[c] < mesh->vertex_count);
        welded[c] = firsts[mesh->indices[c]];
    }
    return welded;
}

static Vec3 normal_at(const TangentMesh *mesh, size_t corner) {
    return kiln_normalize(kiln_vec3_load(mesh->normals + (size_t)mesh->indices[corner] * 3));
}

static Vec3 flatten(Vec3 v, Vec3 normal) {
    return kiln_sub(v, kiln_scale(normal, kiln_dot(v, normal)));
}

// Gives each corner the direction of growing u in its normal's plane, weighted by its angle in that plane.
static Handedness weigh_triangle(const TangentMesh *mesh, size_t first, float *tangents) {
    Vec3 points[3];
    const float *uvs[3];
    for (size_t c = 0; c < 3; c++) {
        points[c] = kiln_vec3_load(mesh->positions + (size_t)mesh->indices[first + c] * 3);
        uvs[c] = mesh->uvs + (size_t)mesh->indices[first + c] * 2;
    }
    const Vec3 edges[3] = {kiln_sub(points[1], points[0]), kiln_sub(points[2], points[1]),
                           kiln_sub(points[0], points[2])};
    const double v1 = (double)uvs[1][1] - uvs[0][1];
    const double v2 = (double)uvs[2][1] - uvs[0][1];
    const double area = ((double)uvs[1][0] - uvs[0][0]) * v2 - ((double)uvs[2][0] - uvs[0][0]) * v1;
    if (!isfinite(area) || fabs(area) <= FLT_MIN || kiln_dot(edges[0], edges[0]) == 0 ||
        kiln_dot(edges[1], edges[1]) == 0 || kiln_dot(edges[2], edges[2]) == 0) {
        return HANDEDNESS_NONE;
    }
    const Vec3 along_u = kiln_scale(kiln_add(kiln_scale(edges[0], v2), kiln_scale(edges[2], v1)), area > 0 ? 1 : -1);
    for (size_t c = 0; c < 3; c++) {
        const Vec3 normal = normal_at(mesh, first + c);
        const Vec3 out = flatten(edges[c], normal);
        const Vec3 in = flatten(edges[(c + 2) % 3], normal);
        const double lengths = sqrt(kiln_dot(out, out) * kiln_dot(in, in));
        const double cosine = lengths > 0 ? -kiln_dot(out, in) / lengths : 0;
        const double angle = acos(KILN_MAX(-1, KILN_MIN(cosine, 1)));
        kiln_vec3_store(tangents + (first + c) * 4, kiln_scale(kiln_normalize(flatten(along_u, normal)), angle));
    }
    // As v runs down, an image that is seen the right way round has a negative area.
    return area < 0 ? HANDEDNESS_DIRECT : HANDEDNESS_MIRRORED;
}

static uint32_t *edge_slot(const Fans *fans, uint32_t corner, uint32_t step) {
    const size_t far = fans->welded[corner - corner % 3 + (corner % 3 + step) % 3];
    return &fans->leaving[far * 2 + fans->handedness[corner / 3]];
}

static void join_fans(const Fans *fans, const uint32_t *corners, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        fans->parents[corners[i]] = corners[i];
        if (fans->handedness[corners[i] / 3] != HANDEDNESS_NONE) {
            *edge_slot(fans, corners[i], 1) = corners[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t corner = corners[i];
        const uint32_t other =
            fans->handedness[corner / 3] == HANDEDNESS_NONE ? KILN_NONE : *edge_slot(fans, corner, 2);
        if (other == KILN_NONE || fans->welded[other] != fans->welded[corner]) {
            continue;
        }
        const size_t kept = kiln_sets_find(fans->parents, other);
        const size_t joined = kiln_sets_find(fans->parents, corner);
        fans->parents[joined] = (uint32_t)kept;
        for (size_t c = 0; kept != joined && c < 3; c++) {
            fans->tangents[kept * 4 + c] += fans->tangents[joined * 4 + c];
        }
    }
}

static void finish_tangent(const Fans *fans, size_t corner) {
    float *tangent = fans->tangents + corner * 4;
    const Vec3 sum = kiln_vec3_load(tangent);
    kiln_vec3_store(tangent,
                    kiln_length(sum) > 1e-12 ? kiln_normalize(sum) : kiln_perpendicular(normal_at(fans->mesh, corner)));
    for (size_t c = 0; c < 3; c++) {
        tangent[c] += 0.0F; // -0 must not split a vertex
    }
    tangent[3] = fans->handedness[corner / 3] == HANDEDNESS_MIRRORED ? -1 : 1;
}

static void spread_tangents(const Fans *fans, const uint32_t *corners, uint32_t count) {
    uint32_t fallback = KILN_NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (fans->parents[corners[i]] == corners[i]) {
            finish_tangent(fans, corners[i]);
        }
        if (fallback == KILN_NONE && fans->handedness[corners[i] / 3] != HANDEDNESS_NONE) {
            fallback = corners[i];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const bool borrows = fans->handedness[corners[i] / 3] == HANDEDNESS_NONE && fallback != KILN_NONE;
        const size_t source = kiln_sets_find(fans->parents, borrows ? fallback : corners[i]);
        memmove(fans->tangents + (size_t)corners[i] * 4, fans->tangents + source * 4, 4 * sizeof(float));
    }
}

float *kiln_corner_tangents(const TangentMesh *mesh, Arena *arena) {
    assert(mesh->index_count % 3 == 0);
    Arena scratch = {0};
    const Fans fans = {.mesh = mesh,
                       .welded = weld_corners(mesh, &scratch),
                       .handedness = KILN_ALLOC(&scratch, uint8_t, mesh->index_count / 3),
                       .parents = KILN_ALLOC(&scratch, uint32_t, mesh->index_count),
                       .leaving = kiln_unset_indices(&scratch, (size_t)mesh->vertex_count * 2),
                       .tangents = KILN_ZEROED(arena, float, (size_t)mesh->index_count * 4)};
    const Buckets around =
        kiln_buckets_create(&scratch, fans.welded, fans.welded ? mesh->index_count : 0, mesh->vertex_count);
    arena->failed |= scratch.failed;
    const bool ok = fans.welded && !arena->failed;
    for (size_t t = 0; ok && t < mesh->index_count / 3; t++) {
        fans.handedness[t] = (uint8_t)weigh_triangle(mesh, t * 3, fans.tangents);
    }
    for (uint32_t v = 0; ok && v < mesh->vertex_count; v++) {
        join_fans(&fans, kiln_bucket(&around, v), kiln_bucket_size(&around, v));
        spread_tangents(&fans, kiln_bucket(&around, v), kiln_bucket_size(&around, v));
    }
    kiln_arena_free(&scratch);
    return ok ? fans.tangents : NULL;
}

typedef struct CornerValues {
    const uint32_t *indices;
    const float *values;
    size_t width;
} CornerValues;

static bool same_corner(const void *context, uint32_t a, uint32_t b) {
    const CornerValues *all = context;
    return all->indices[a] == all->indices[b] &&
           memcmp(all->values + a * all->width, all->values + b * all->width, all->width * sizeof(float)) == 0;
}

// The first corner at a vertex keeps it. Returns the number of vertices.
static uint32_t number_corners(const CornerValues *all, uint32_t index_count, uint32_t vertex_count, uint32_t *numbers,
                               Arena *scratch) {
    uint32_t *owners = kiln_unset_indices(scratch, vertex_count);
    uint32_t stray_count = 0;
    for (uint32_t c = 0; owners && c < index_count; c++) {
        uint32_t *owner = &owners[all->indices[c]];
        *owner = KILN_MIN(*owner, c);
        numbers[c] = same_corner(all, *owner, c) ? all->indices[c] : KILN_NONE;
        stray_count += numbers[c] == KILN_NONE;
    }
    IndexSet strays = kiln_index_set_create(scratch, stray_count);
    for (uint32_t c = 0; !scratch->failed && c < index_count; c++) {
        if (numbers[c] == KILN_NONE) {
            const uint64_t hash = kiln_hash(all->values + c * all->width, all->width * sizeof(float), all->indices[c]);
            const uint32_t first = kiln_index_set_intern(&strays, c, hash, same_corner, all);
            numbers[c] = first == c ? vertex_count++ : numbers[first];
        }
    }
    return vertex_count;
}

VertexSplit kiln_split_by_value(uint32_t *indices, uint32_t index_count, uint32_t vertex_count, const float *values,
                                size_t width, Arena *arena) {
    Arena scratch = {0};
    uint32_t *numbers = KILN_ALLOC(&scratch, uint32_t, index_count);
    const CornerValues all = {indices, values, width};
    const uint32_t count = numbers ? number_corners(&all, index_count, vertex_count, numbers, &scratch) : 0;
    const VertexSplit split = {count, KILN_ALLOC(arena, uint32_t, count), KILN_ZEROED(arena, float, count *width)};
    arena->failed |= scratch.failed;
    for (uint32_t v = 0; numbers && !arena->failed && v < vertex_count; v++) {
        split.sources[v] = v;
    }
    for (size_t c = 0; numbers && !arena->failed && c < index_count; c++) {
        split.sources[numbers[c]] = indices[c];
        memcpy(split.values + numbers[c] * width, values + c * width, width * sizeof(float));
        indices[c] = numbers[c];
    }
    kiln_arena_free(&scratch);
    return split;
}
