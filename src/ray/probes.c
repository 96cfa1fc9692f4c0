#include "ray/probes.h"

#include "mesh/weld.h"

#include <assert.h>

// Without normals, vertices that coincide may face anywhere, and so stay apart.
static uint32_t number_probes(const Geometry *geometry, const float *known, uint32_t *of_vertex, Arena *scratch) {
    const VertexStream streams[] = {kiln_float_stream(geometry->positions, 3), kiln_float_stream(geometry->normals, 3)};
    const uint32_t *firsts = geometry->normals ? kiln_weld(streams, 2, geometry->vertex_count, scratch) : NULL;
    uint32_t *of_first = kiln_unset_indices(scratch, geometry->vertex_count);
    uint32_t count = 0;
    for (size_t c = 0; !scratch->failed && c < (size_t)geometry->triangle_count * 3; c++) {
        const uint32_t vertex = geometry->indices[c];
        if (!(known && known[vertex] > 0)) {
            uint32_t *probe = &of_first[firsts ? firsts[vertex] : vertex];
            of_vertex[vertex] = *probe = *probe == KILN_NONE ? count++ : *probe;
        }
    }
    return count;
}

static Vec3 corner_position(const Geometry *geometry, uint32_t use, uint32_t step) {
    static const uint8_t CORNERS[] = {0, 1, 2, 0, 1};
    const uint32_t vertex = geometry->indices[use - use % 3 + CORNERS[use % 3 + step]];
    return kiln_vec3_load(geometry->positions + (size_t)vertex * 3);
}

static LightProbe make_probe(const Geometry *geometry, const uint32_t *uses, uint32_t count, float *area_up_to) {
    const Vec3 position = corner_position(geometry, uses[0], 0);
    Vec3 faces = {0};
    double distances = 0;
    double area = 0;
    for (uint32_t u = 0; u < count; u++) {
        const Vec3 first = kiln_sub(corner_position(geometry, uses[u], 1), position);
        const Vec3 second = kiln_sub(corner_position(geometry, uses[u], 2), position);
        const Vec3 face = kiln_cross(first, second);
        faces = kiln_add(faces, face);
        distances += kiln_length(kiln_add(first, second)) / 3;
        area += kiln_length(face) / 2;
    }
    double passed = 0;
    for (uint32_t u = 0; u < count; u++) {
        passed += kiln_length(kiln_triangle_normal(geometry->positions, geometry->indices + uses[u] - uses[u] % 3)) / 2;
        area_up_to[u] = area > 0 && u + 1 < count ? (float)(passed / area) : 1;
    }
    const Vec3 own =
        geometry->normals ? kiln_vec3_load(geometry->normals + (size_t)geometry->indices[uses[0]] * 3) : (Vec3){0};
    const Vec3 normal = kiln_length(own) > 0 ? own : kiln_length(faces) > 0 ? faces : (Vec3){0, 1, 0};
    LightProbe probe = {.span = (float)(distances / count), .area = area};
    kiln_vec3_store(probe.position, position);
    kiln_vec3_store(probe.normal, kiln_normalize(normal));
    return probe;
}

LightProbes kiln_probes_build(const Geometry *geometry, const float *known, Arena *arena) {
    const size_t index_count = (size_t)geometry->triangle_count * 3;
    Arena scratch = {0};
    uint32_t *of_vertex = kiln_unset_indices(arena, geometry->vertex_count);
    const uint32_t count = of_vertex ? number_probes(geometry, known, of_vertex, &scratch) : 0;
    LightProbes probes = {geometry, KILN_ALLOC(arena, LightProbe, count), count, .of_vertex = of_vertex};
    uint32_t *of_use = count ? KILN_ALLOC(&scratch, uint32_t, index_count) : NULL;
    arena->failed |= scratch.failed;
    if (of_use && !arena->failed) {
        for (size_t c = 0; c < index_count; c++) {
            of_use[c] = of_vertex[geometry->indices[c]];
        }
        probes.uses = kiln_buckets_create(arena, of_use, index_count, count);
        float *area_up_to = KILN_ALLOC(arena, float, index_count);
        for (uint32_t p = 0; !arena->failed && p < count; p++) {
            probes.items[p] = make_probe(geometry, kiln_bucket(&probes.uses, p), kiln_bucket_size(&probes.uses, p),
                                         area_up_to + probes.uses.starts[p]);
        }
        probes.area_up_to = area_up_to;
    }
    kiln_arena_free(&scratch);
    return probes;
}

// At a fraction t of the way to the far edge a triangle is t wide and the weight is 1 - t, so that the weight up to
// there is 3t² - 2t³. This inverts that by a series, from the nearer end.
static float way_to_far_edge(float weight) {
    const float root = sqrtf(KILN_MIN(weight, 1 - weight) * (1.0F / 3));
    const float way = root * (1 + root * (1.0F / 3 + root * (5.0F / 18 + root * 0.62F)));
    return weight < 0.5F ? way : 1 - way;
}

SurfacePoint kiln_probe_point(const LightProbes *probes, uint32_t probe, float around, float outward) {
    assert(probe < probes->count);
    const float *area_up_to = probes->area_up_to + probes->uses.starts[probe];
    uint32_t low = 0;
    for (uint32_t left = kiln_bucket_size(&probes->uses, probe); left > 1; left -= left / 2) {
        low += left / 2 * !(area_up_to[low + left / 2 - 1] > around);
    }
    const float before = low ? area_up_to[low - 1] : 0;
    const double across = area_up_to[low] > before ? (around - before) / (area_up_to[low] - before) : 0.5F;
    const uint32_t use = kiln_bucket(&probes->uses, probe)[low];
    const Vec3 corner = corner_position(probes->geometry, use, 0);
    const Vec3 first = kiln_sub(corner_position(probes->geometry, use, 1), corner);
    const Vec3 second = kiln_sub(corner_position(probes->geometry, use, 2), corner);
    const Vec3 to_far_edge = kiln_add(kiln_scale(first, 1 - across), kiln_scale(second, across));
    const Vec3 own = kiln_vec3_load(probes->items[probe].normal);
    const Vec3 face = kiln_cross(first, second);
    const double side = kiln_dot(face, own);
    return (SurfacePoint){kiln_add(corner, kiln_scale(to_far_edge, way_to_far_edge(outward))),
                          side == 0 ? own : kiln_scale(face, side > 0 ? 1 : -1)};
}
