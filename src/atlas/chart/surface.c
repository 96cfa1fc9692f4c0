// Welds positions, and pairs each half-edge with its twin.
#include "atlas/chart/surface.h"

#include "base/buckets.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_TWIN_CANDIDATES = 16, // bounds the work at an edge that many triangles share
    LONGEST_INSERTION_SORT = 24
};

static const double SLIVER_ASPECT = 1e-4;
static const double SHARPEST_FOLD = -0.995; // a cosine: the two sides of a leaf are not lit alike, so they stay apart

static bool weld(const ChartSource *source, Arena *scratch, uint32_t *indices) {
    const VertexStream positions = kiln_float_stream(source->positions, 3);
    const uint32_t *firsts = kiln_weld(&positions, 1, source->vertex_count, scratch);
    for (size_t corner = 0; firsts && corner < (size_t)source->triangle_count * 3; corner++) {
        assert(source->indices[corner] < source->vertex_count);
        indices[corner] = firsts[source->indices[corner]];
    }
    return firsts != NULL;
}

static ChartTriangle measure_facet(const ChartSurface *surface, uint32_t triangle) {
    const Vec3 a = kiln_edge_vector(surface, triangle * 3);
    const Vec3 b = kiln_edge_vector(surface, triangle * 3 + 1);
    const Vec3 c = kiln_edge_vector(surface, triangle * 3 + 2);
    const Vec3 normal = kiln_cross(c, a);
    const double length = kiln_length(normal);
    if (length == 0) {
        return (ChartTriangle){0};
    }
    const double size = kiln_dot(a, a) + kiln_dot(b, b) + kiln_dot(c, c);
    return (ChartTriangle){kiln_scale(normal, 1 / length), length / 2, length < SLIVER_ASPECT * size / 2};
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sort_keys(uint64_t *keys, uint32_t count) {
    if (count > LONGEST_INSERTION_SORT) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        uint32_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

// The low half of each key is an edge, and all lie between the same two vertices. Each pairs with the one that
// continues its triangle most smoothly.
static void pair_edges(const ChartSurface *surface, const uint64_t *keys, uint32_t count, uint32_t *twins) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        const uint32_t edge = (uint32_t)keys[i];
        uint32_t best = KILN_NONE;
        double best_agreement = SHARPEST_FOLD;
        for (uint32_t j = i + 1; twins[edge] == KILN_NONE && j < count && j <= i + MAX_TWIN_CANDIDATES; j++) {
            const uint32_t other = (uint32_t)keys[j];
            if (twins[other] != KILN_NONE || surface->indices[other] == surface->indices[edge]) {
                continue;
            }
            const ChartTriangle *a = &surface->facets[edge / 3];
            const ChartTriangle *b = &surface->facets[other / 3];
            const double agreement = a->is_sliver || b->is_sliver ? 0 : kiln_dot(a->normal, b->normal);
            if (agreement > best_agreement) {
                best_agreement = agreement;
                best = other;
            }
        }
        if (best != KILN_NONE) {
            twins[edge] = best;
            twins[best] = edge;
        }
    }
}

static bool find_twins(const ChartSurface *surface, Arena *scratch, uint32_t *twins) {
    const uint32_t edge_count = surface->triangle_count * 3;
    uint32_t *lower = KILN_ALLOC(scratch, uint32_t, edge_count);
    uint64_t *keys = KILN_ALLOC(scratch, uint64_t, edge_count);
    if (!lower || !keys) {
        return false;
    }
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        const uint32_t vertex = KILN_MIN(surface->indices[edge], surface->indices[kiln_next_corner(edge)]);
        lower[edge] = surface->facets[edge / 3].area > 0 ? vertex : KILN_NONE;
    }
    const Buckets by_vertex = kiln_buckets_create(scratch, lower, edge_count, surface->vertex_count);
    for (uint32_t vertex = 0; by_vertex.starts && vertex < surface->vertex_count; vertex++) {
        const uint32_t count = kiln_bucket_size(&by_vertex, vertex);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t edge = kiln_bucket(&by_vertex, vertex)[i];
            const uint32_t upper = surface->indices[edge] ^ surface->indices[kiln_next_corner(edge)] ^ vertex;
            keys[i] = (uint64_t)upper << 32 | edge;
        }
        sort_keys(keys, count);
        for (uint32_t start = 0, end = 0; start < count; start = end) {
            while (end < count && keys[end] >> 32 == keys[start] >> 32) {
                end++;
            }
            pair_edges(surface, keys + start, end - start, twins);
        }
    }
    return !scratch->failed;
}

bool kiln_surface_create(const ChartSource *source, Arena *arena, ChartSurface *surface) {
    const size_t index_count = (size_t)source->triangle_count * 3;
    uint32_t *indices = KILN_ALLOC(arena, uint32_t, index_count);
    uint32_t *twins = kiln_unset_indices(arena, index_count);
    ChartTriangle *facets = KILN_ALLOC(arena, ChartTriangle, source->triangle_count);
    *surface = (ChartSurface){source->positions, source->vertex_count, source->triangle_count, indices, twins, facets};
    Arena scratch = {0};
    bool ok = indices && twins && facets && weld(source, &scratch, indices);
    for (uint32_t triangle = 0; ok && triangle < source->triangle_count; triangle++) {
        facets[triangle] = measure_facet(surface, triangle);
    }
    ok = ok && find_twins(surface, &scratch, twins);
    kiln_arena_free(&scratch);
    return ok;
}
