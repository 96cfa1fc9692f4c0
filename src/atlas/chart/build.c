// Charts a surface in three steps: patches.c grows nearly flat patches, merge.c glues them into clusters, and flatten.c
// lays each cluster flat, cutting it where it overlaps or stretches. Clusters are flattened in parallel.
#include "atlas/chart/flatten.h"
#include "base/buckets.h"
#include "base/union_find.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIANGLES_PER_BATCH = 2048
};

typedef struct Batch {
    uint32_t first_cluster, end_cluster;
    ChartList list;
    bool failed;
} Batch;

typedef struct Flattening {
    const Draft *draft;
    Buckets clusters;
    Batch *batches;
    uint32_t batch_count;
    uint32_t *corner_points;
} Flattening;

static bool make_draft(const ChartSurface *surface, const ChartSettings *settings, Arena *scratch, Draft *draft) {
    const size_t index_count = (size_t)surface->triangle_count * 3;
    *draft = (Draft){.surface = surface,
                     .gap = settings->gutter + settings->texel,
                     .texel = settings->texel,
                     .longest_side = settings->longest_side > 0 ? settings->longest_side : INFINITY,
                     .places = KILN_ALLOC(scratch, Vec2, index_count),
                     .corner_sets = KILN_ALLOC(scratch, uint32_t, index_count),
                     .glued = KILN_ALLOC(scratch, bool, index_count),
                     .patch_of = kiln_unset_indices(scratch, surface->triangle_count),
                     .cluster_of = kiln_unset_indices(scratch, surface->triangle_count)};
    return !scratch->failed && kiln_draft_grow_patches(draft) && kiln_draft_merge_clusters(draft);
}

static bool plan_batches(Flattening *flattening, Arena *scratch) {
    const Draft *draft = flattening->draft;
    const uint32_t triangle_count = draft->surface->triangle_count;
    flattening->clusters = kiln_buckets_create(scratch, draft->cluster_of, triangle_count, draft->clusters.count);
    flattening->batches = KILN_ALLOC(scratch, Batch, triangle_count / TRIANGLES_PER_BATCH + 1);
    const uint32_t *starts = flattening->clusters.starts;
    for (uint32_t first = 0, end = 0; !scratch->failed && first < draft->clusters.count; first = end) {
        while (end < draft->clusters.count && starts[end] - starts[first] < TRIANGLES_PER_BATCH) {
            end++;
        }
        flattening->batches[flattening->batch_count++] = (Batch){.first_cluster = first, .end_cluster = end};
    }
    return !scratch->failed;
}

static void flatten_batch(void *context, size_t index) {
    const Flattening *flattening = context;
    Batch *batch = &flattening->batches[index];
    for (uint32_t cluster = batch->first_cluster; cluster < batch->end_cluster && !batch->failed; cluster++) {
        const uint32_t count = kiln_bucket_size(&flattening->clusters, cluster);
        batch->failed =
            count > 0 && !kiln_cluster_flatten(flattening->draft, kiln_bucket(&flattening->clusters, cluster), count,
                                               flattening->corner_points, &batch->list);
    }
}

static bool gather(const Flattening *flattening, Arena *arena, Charts *charts) {
    size_t chart_count = 0;
    size_t coordinate_count = 0;
    for (uint32_t i = 0; i < flattening->batch_count; i++) {
        if (flattening->batches[i].failed) {
            return false;
        }
        chart_count += flattening->batches[i].list.sizes.count;
        coordinate_count += flattening->batches[i].list.points.count;
    }
    uint32_t *first_triangle = KILN_ZEROED(arena, uint32_t, chart_count + 1);
    uint32_t *first_point = KILN_ZEROED(arena, uint32_t, chart_count + 1);
    uint32_t *triangles = KILN_ALLOC(arena, uint32_t, flattening->draft->surface->triangle_count);
    float *points = KILN_ALLOC(arena, float, coordinate_count);
    if (!first_triangle || !first_point || !triangles || !points) {
        return false;
    }
    uint32_t chart = 0;
    for (uint32_t i = 0; i < flattening->batch_count; i++) {
        const ChartList *list = &flattening->batches[i].list;
        for (uint32_t j = 0; j < list->triangles.count; j++) {
            const size_t triangle = triangles[first_triangle[chart] + j] = list->triangles.items[j];
            for (size_t k = 0; k < 3; k++) {
                flattening->corner_points[triangle * 3 + k] += first_point[chart];
            }
        }
        if (list->points.count > 0) {
            memcpy(points + (size_t)first_point[chart] * 2, list->points.items, list->points.count * sizeof *points);
        }
        for (uint32_t j = 0; j < list->sizes.count; j++, chart++) {
            first_triangle[chart + 1] = first_triangle[chart] + list->sizes.items[j].triangle_count;
            first_point[chart + 1] = first_point[chart] + list->sizes.items[j].point_count;
        }
    }
    assert(chart == chart_count && first_triangle[chart] <= flattening->draft->surface->triangle_count);
    *charts = (Charts){chart, first_triangle, triangles, first_point, points, flattening->corner_points, NULL};
    return true;
}

static bool find_components(const ChartSurface *surface, Arena *scratch, Arena *arena, Charts *charts) {
    uint32_t *chart_at = kiln_unset_indices(scratch, surface->vertex_count);
    uint32_t *roots = kiln_sets_create(arena, charts->count);
    if (!chart_at || !roots) {
        return false;
    }
    for (uint32_t chart = 0; chart < charts->count; chart++) {
        for (size_t i = 3 * (size_t)charts->first_triangle[chart]; i < 3 * (size_t)charts->first_triangle[chart + 1];
             i++) {
            uint32_t *known = &chart_at[surface->indices[3 * (size_t)charts->triangles[i / 3] + i % 3]];
            if (*known < chart) {
                kiln_sets_join(roots, *known, chart);
            }
            *known = chart;
        }
    }
    for (uint32_t chart = 0; chart < charts->count; chart++) {
        roots[chart] = roots[roots[chart]];
    }
    charts->components = roots;
    return true;
}

bool kiln_charts_build(Pool *pool, const ChartSource *source, const ChartSettings *settings, Arena *arena,
                       Charts *charts) {
    Arena scratch = {0};
    ChartSurface surface;
    Draft draft = {0};
    Flattening flattening = {.draft = &draft,
                             .corner_points = kiln_unset_indices(arena, (size_t)source->triangle_count * 3)};
    bool ok = flattening.corner_points && kiln_surface_create(source, &scratch, &surface) &&
              make_draft(&surface, settings, &scratch, &draft) && plan_batches(&flattening, &scratch);
    if (ok) {
        kiln_pool_for(pool, flattening.batch_count, flatten_batch, &flattening);
        ok = gather(&flattening, arena, charts) && find_components(&surface, &scratch, arena, charts);
    }
    for (uint32_t i = 0; i < flattening.batch_count; i++) {
        kiln_heap_free(flattening.batches[i].list.sizes.items);
        kiln_heap_free(flattening.batches[i].list.triangles.items);
        kiln_heap_free(flattening.batches[i].list.points.items);
    }
    kiln_heap_free(draft.clusters.items);
    kiln_arena_free(&scratch);
    return ok;
}

// Charts as they are being written.
typedef struct Joined {
    uint32_t count;
    uint32_t *first_triangle;
    uint32_t *triangles;
    uint32_t *first_point;
    float *points;
    uint32_t *corner_points;
} Joined;

static void append_chart(Joined *joined, const Charts *charts, uint32_t chart) {
    const uint32_t old_first = charts->first_point[chart], new_first = joined->first_point[joined->count];
    const uint32_t point_count = charts->first_point[chart + 1] - old_first;
    uint32_t end = joined->first_triangle[joined->count];
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const size_t triangle = joined->triangles[end++] = charts->triangles[i];
        for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            joined->corner_points[corner] = charts->corner_points[corner] - old_first + new_first;
        }
    }
    memcpy(joined->points + 2 * (size_t)new_first, charts->points + 2 * (size_t)old_first,
           point_count * sizeof(float[2]));
    joined->count++;
    joined->first_triangle[joined->count] = end;
    joined->first_point[joined->count] = new_first + point_count;
}

static bool join_charts(const ChartSource *source, const uint32_t *kept, uint32_t kept_count, const Charts *fresh,
                        Arena *arena, Charts *charts) {
    const size_t count = (size_t)kept_count + fresh->count;
    const size_t point_count = (size_t)charts->first_point[charts->count] + fresh->first_point[fresh->count];
    Joined joined = {0,
                     KILN_ZEROED(arena, uint32_t, count + 1),
                     KILN_ALLOC(arena, uint32_t, source->triangle_count),
                     KILN_ZEROED(arena, uint32_t, count + 1),
                     KILN_ALLOC(arena, float, 2 * point_count),
                     KILN_COPY(arena, uint32_t, fresh->corner_points, 3 * (size_t)source->triangle_count)};
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < kept_count; i++) {
        append_chart(&joined, charts, kept[i]);
    }
    for (uint32_t c = 0; c < fresh->count; c++) {
        append_chart(&joined, fresh, c);
    }
    *charts = (Charts){
        joined.count, joined.first_triangle, joined.triangles, joined.first_point, joined.points, joined.corner_points,
        NULL};
    return true;
}

bool kiln_charts_rebuild(Pool *pool, const ChartSource *source, const ChartSettings *settings, const uint32_t *kept,
                         uint32_t kept_count, Arena *arena, Charts *charts) {
    assert(kept_count <= charts->count);
    Arena scratch = {0};
    ChartSource rest = *source;
    uint32_t *indices = KILN_COPY(&scratch, uint32_t, source->indices, 3 * (size_t)source->triangle_count);
    rest.indices = indices;
    // Triangles without area are left out, and the others keep their numbers.
    for (uint32_t k = 0; indices && k < kept_count; k++) {
        for (uint32_t i = charts->first_triangle[kept[k]]; i < charts->first_triangle[kept[k] + 1]; i++) {
            uint32_t *triangle = indices + 3 * (size_t)charts->triangles[i];
            triangle[1] = triangle[2] = triangle[0];
        }
    }
    Charts fresh;
    const bool ok = indices && kiln_charts_build(pool, &rest, settings, &scratch, &fresh) &&
                    join_charts(source, kept, kept_count, &fresh, arena, charts);
    kiln_arena_free(&scratch);
    return ok;
}
