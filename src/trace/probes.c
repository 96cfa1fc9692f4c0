#include "trace/probes.h"

#include "base/buckets.h"
#include "base/hash.h"

typedef struct Sums {
    Vec3 faces;
    Vec3 offsets;
    double distances;
    uint32_t count;
} Sums;

typedef struct Key {
    float values[6];
} Key;

// Adding zero makes -0 the same bits as 0.
static Key key_of(const Geometry *geometry, size_t vertex) {
    Key key = {0};
    for (size_t c = 0; c < 3; c++) {
        key.values[c] = geometry->positions[vertex * 3 + c] + 0.0F;
        key.values[3 + c] = geometry->normals ? geometry->normals[vertex * 3 + c] + 0.0F : 0;
    }
    return key;
}

static bool same_key(const void *context, uint32_t a, uint32_t b) {
    const Key first = key_of(context, a);
    const Key second = key_of(context, b);
    bool same = true;
    for (size_t c = 0; c < 6; c++) {
        same &= first.values[c] == second.values[c];
    }
    return same;
}

// Without normals, vertices that coincide may face anywhere, and so stay apart.
static uint32_t number_probes(const Geometry *geometry, const float *known, uint32_t *of_vertex, Arena *scratch) {
    const size_t corner_count = (size_t)geometry->triangle_count * 3;
    IndexSet firsts = kiln_index_set_create(scratch, KILN_MIN(corner_count, geometry->vertex_count));
    uint32_t count = 0;
    for (size_t c = 0; !scratch->failed && c < corner_count; c++) {
        const uint32_t vertex = geometry->corners[c];
        if (of_vertex[vertex] == KILN_NONE && !(known && known[vertex] > 0)) {
            const Key key = key_of(geometry, vertex);
            const uint32_t first =
                geometry->normals
                    ? kiln_index_set_intern(&firsts, vertex, kiln_hash(&key, sizeof key, 0), same_key, geometry)
                    : vertex;
            of_vertex[vertex] = first == vertex ? count++ : of_vertex[first];
        }
    }
    return count;
}

static void add_triangle(const Geometry *geometry, const uint32_t corners[3], const uint32_t *of_vertex, Sums *sums) {
    const Vec3 face = kiln_triangle_normal(geometry->positions, corners);
    Vec3 points[3];
    for (size_t c = 0; c < 3; c++) {
        points[c] = kiln_vec3_load(geometry->positions + (size_t)corners[c] * 3);
    }
    const Vec3 centre = kiln_scale(kiln_add(points[0], kiln_add(points[1], points[2])), 1.0 / 3);
    for (size_t c = 0; c < 3; c++) {
        if (of_vertex[corners[c]] != KILN_NONE) {
            Sums *own = &sums[of_vertex[corners[c]]];
            const Vec3 offset = kiln_sub(centre, points[c]);
            *own = (Sums){kiln_add(own->faces, face), kiln_add(own->offsets, offset),
                          own->distances + kiln_length(offset), own->count + 1};
        }
    }
}

static Probe make_probe(const Geometry *geometry, size_t vertex, const Sums *sums) {
    const Vec3 own = geometry->normals ? kiln_vec3_load(geometry->normals + vertex * 3) : (Vec3){0};
    const Vec3 normal = kiln_length(own) > 0 ? own : kiln_length(sums->faces) > 0 ? sums->faces : (Vec3){0, 1, 0};
    Probe probe = {.span = (float)(sums->distances / sums->count)};
    kiln_vec3_store(probe.position, kiln_vec3_load(geometry->positions + vertex * 3));
    kiln_vec3_store(probe.normal, kiln_normalize(normal));
    kiln_vec3_store(probe.inward, kiln_scale(sums->offsets, 1.0 / sums->count));
    return probe;
}

Probes kiln_probes_build(const Geometry *geometry, const float *known, Arena *arena) {
    Arena scratch = {0};
    uint32_t *of_vertex = kiln_unset_indices(arena, geometry->vertex_count);
    const uint32_t count = of_vertex ? number_probes(geometry, known, of_vertex, &scratch) : 0;
    const Probes probes = {KILN_ALLOC(arena, Probe, count), count, of_vertex};
    Sums *sums = KILN_ZEROED(&scratch, Sums, count);
    arena->failed |= scratch.failed;
    if (count && !arena->failed) {
        for (size_t t = 0; t < geometry->triangle_count; t++) {
            add_triangle(geometry, geometry->corners + t * 3, of_vertex, sums);
        }
        for (size_t v = 0; v < geometry->vertex_count; v++) {
            if (of_vertex[v] != KILN_NONE) {
                probes.items[of_vertex[v]] = make_probe(geometry, v, &sums[of_vertex[v]]);
            }
        }
    }
    kiln_arena_free(&scratch);
    return probes;
}
