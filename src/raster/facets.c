// Triangles are projected in parallel and binned by tile: the sort-middle scheme of Molnar and others, "A Sorting
// Classification of Parallel Rendering" (1994).
#include "raster/facets.h"

#include <assert.h>
#include <stdlib.h>

enum {
    BATCH_TRIANGLES = 4096
};

// A run of the model's triangles, which may span instances.
typedef struct Batch {
    VisibilitySample first;
    Arena arena;
    const Facet *facets;
    uint32_t count;
} Batch;

typedef struct Projection {
    const Raster *raster;
    Batch *batches;
} Projection;

static Matrix to_samples(const Shot *shot, const Matrix *transform) {
    const double across = shot->width * shot->supersampling;
    const double down = shot->height * shot->supersampling;
    Matrix view = kiln_camera_view(&shot->camera, transform);
    for (size_t column = 0; column < 4; column++) {
        view.m[column * 4] *= across / shot->camera.width;
        view.m[column * 4 + 1] *= -down / shot->camera.height;
    }
    view.m[12] += (across - 1) / 2;
    view.m[13] += (down - 1) / 2;
    return view;
}

// A sum this large has no room for bits below 1/256.
static float snap(double value) {
    return (float)((value + 0x1.8p44) - 0x1.8p44);
}

// The samples from 0 to `count` - 1 that lie among three coordinates.
static inline bool find_range(const float at[3], uint32_t count, uint16_t *first, uint16_t *last) {
    const float least = KILN_MIN(at[0], KILN_MIN(at[1], at[2]));
    const float most = KILN_MAX(at[0], KILN_MAX(at[1], at[2]));
    const float low = KILN_MAX(least, 0);
    const float high = KILN_MIN(most, (float)(count - 1));
    if (!(low <= high)) {
        return false;
    }
    *first = (uint16_t)((int32_t)low + ((float)(int32_t)low < low));
    *last = (uint16_t)high;
    return *first <= *last;
}

// Writes those of the triangles that may be seen, and gives their number.
static uint32_t project_run(const Raster *raster, VisibilitySample first, uint32_t end, Facet *facets) {
    const Shot *shot = &raster->shot;
    const Instance *instance = &raster->model.instances[first.instance];
    const Geometry *geometry = instance->geometry;
    const Matrix view = to_samples(shot, &instance->transform);
    const bool mirrors = kiln_matrix_determinant(&instance->transform) < 0;
    uint32_t count = 0;
    for (uint32_t t = first.triangle; t < end; t++) {
        Facet *facet = &facets[count];
        for (size_t c = 0; c < 3; c++) {
            const float *own = geometry->positions + (size_t)geometry->indices[(size_t)t * 3 + c] * 3;
            const Vec3 at = kiln_transform_point(&view, kiln_vec3_load(own));
            facet->x[c] = snap(at.x);
            facet->y[c] = snap(at.y);
            facet->depth[c] = (float)at.z;
        }
        const double area = kiln_facet_area(facet);
        facet->shows_back = (area > 0) != mirrors;
        facet->source = (VisibilitySample){first.instance, t};
        count += (!facet->shows_back || geometry->material->is_two_sided) && area != 0 && isfinite(area) &&
                 find_range(facet->x, shot->width * shot->supersampling, &facet->patch.left, &facet->patch.right) &&
                 find_range(facet->y, shot->height * shot->supersampling, &facet->patch.top, &facet->patch.bottom);
    }
    return count;
}

static void project_batch(void *context, size_t index) {
    const Projection *projection = context;
    const Model model = projection->raster->model;
    Batch *batch = &projection->batches[index];
    Facet *facets = kiln_heap_alloc(BATCH_TRIANGLES * sizeof *facets);
    if (!facets) {
        return;
    }
    uint32_t left = BATCH_TRIANGLES;
    for (VisibilitySample at = batch->first; left > 0 && at.instance < model.count;
         at = (VisibilitySample){at.instance + 1, 0}) {
        const uint32_t run = KILN_MIN(left, model.instances[at.instance].geometry->triangle_count - at.triangle);
        batch->count += project_run(projection->raster, at, at.triangle + run, facets + batch->count);
        left -= run;
    }
    batch->facets = KILN_COPY(&batch->arena, Facet, facets, batch->count);
    kiln_heap_free(facets);
}

static void plan_batches(Model model, Batch *batches) {
    size_t next = 0;
    for (uint32_t p = 0; p < model.count; p++) {
        const uint32_t count = model.instances[p].geometry->triangle_count;
        for (; next < count; next += BATCH_TRIANGLES) {
            (batches++)->first = (VisibilitySample){p, (uint32_t)next};
        }
        next -= count;
    }
}

// Advances each tile's cursor by its facets, and lists them there if `listed` is set.
static void bin_facets(const Raster *raster, const Batch *batch, size_t *cursors, const Facet **listed) {
    for (const Facet *facet = batch->facets; facet < batch->facets + batch->count; facet++) {
        const FacetRange patch = facet->patch;
        for (size_t y = patch.top / KILN_TILE_SIDE; y <= patch.bottom / KILN_TILE_SIDE; y++) {
            for (size_t x = patch.left / KILN_TILE_SIDE; x <= patch.right / KILN_TILE_SIDE; x++) {
                const size_t slot = cursors[y * raster->tiles_across + x]++;
                if (listed) {
                    listed[slot] = facet;
                }
            }
        }
    }
}

static bool list_by_tile(Raster *raster, const Batch *batches, size_t batch_count, Arena *arena) {
    size_t *starts = KILN_ZEROED(arena, size_t, (size_t)raster->tile_count + 2);
    if (!starts) {
        return false;
    }
    for (size_t b = 0; b < batch_count; b++) {
        bin_facets(raster, &batches[b], starts + 2, NULL);
    }
    for (size_t t = 0; t < raster->tile_count; t++) {
        starts[t + 2] += starts[t + 1];
    }
    raster->starts = starts;
    raster->facets = KILN_ALLOC(arena, const Facet *, starts[raster->tile_count + 1]);
    for (size_t b = 0; raster->facets && b < batch_count; b++) {
        bin_facets(raster, &batches[b], starts + 1, raster->facets);
    }
    return raster->facets;
}

bool kiln_raster_build(Pool *pool, Model model, const Shot *shot, Arena *arena, Raster *raster) {
    assert(shot->width <= KILN_MAX_IMAGE_SIDE && shot->height <= KILN_MAX_IMAGE_SIDE);
    *raster = (Raster){.model = model, .shot = *shot};
    const uint32_t side = raster->shot.supersampling =
        KILN_MIN(KILN_MAX(shot->supersampling, 1), KILN_MAX_SUPERSAMPLING);
    raster->tiles_across = (shot->width * side + KILN_TILE_SIDE - 1) / KILN_TILE_SIDE;
    raster->tile_count = raster->tiles_across * ((shot->height * side + KILN_TILE_SIDE - 1) / KILN_TILE_SIDE);
    const size_t triangles = raster->tile_count ? kiln_model_triangle_count(model) : 0;
    const size_t batch_count = (triangles + BATCH_TRIANGLES - 1) / BATCH_TRIANGLES;
    Projection projection = {raster, KILN_ZEROED(arena, Batch, batch_count)};
    bool ok = projection.batches;
    if (ok && batch_count) {
        plan_batches(model, projection.batches);
        kiln_pool_for(pool, batch_count, project_batch, &projection);
        for (size_t b = 0; b < batch_count; b++) {
            ok = ok && projection.batches[b].facets;
            kiln_arena_adopt(arena, &projection.batches[b].arena);
        }
    }
    return ok && list_by_tile(raster, projection.batches, batch_count, arena);
}
