// Charts each surface at about the texel size that the atlas will have, then packs the charts of all instances.
#include "atlas/atlas.h"

#include "atlas/backdrops.h"
#include "atlas/pack/pack.h"
#include "base/buckets.h"
#include "base/vector.h"
#include "raster/texels.h"

#include <assert.h>
#include <math.h>

enum {
    BATCH_TRIANGLES = 2048, // small surfaces share a job and an arena
    MIN_SIZE = 4,
};

// What the charts usually cover. It only sets the price of a seam, so it need not be close.
static const double USUAL_COVERAGE = 0.6;
static const double LONGEST_CHART = 0.8; // as a fraction of the side that the usual coverage gives

// A chart's points are floats, and it may unroll to many times the width of its surface. Powers of two scale exactly.
static const float FARTHEST_POSITION = 0x1p80F;
static const float SHRINKING = 0x1p-48F;

typedef struct Batch {
    uint32_t first;
    uint32_t end;
    Arena arena;
    bool failed;
} Batch;

// The charts of a surface that stay when it is charted again.
typedef struct KeptCharts {
    uint32_t *charts;
    uint32_t count;
    uint32_t *places; // for each old chart, its place in that list, or KILN_NONE
} KeptCharts;

typedef struct Charting {
    Pool *pool;
    const AtlasInput *input;
    const double *largest_scales; // for each surface; 0 when it is not placed
    double longest_side;          // of a chart, in texels
    double texel;                 // in metres
    uint32_t padding;
    KeptCharts *kept; // for each surface
    Batch *batches;
    Charts *charts;
} Charting;

static double surface_area(const ChartSource *source) {
    double twice = 0;
    for (size_t t = 0; t < source->triangle_count; t++) {
        twice += kiln_length(kiln_triangle_normal(source->positions, source->indices + 3 * t));
    }
    return twice / 2;
}

// In square metres. Also sets the largest scale at which each surface is placed.
static double placed_area(const AtlasInput *input, double *areas, double *largest_scales) {
    double total = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        const AtlasInstance instance = input->instances[p];
        assert(instance.surface < input->surface_count);
        if (largest_scales[instance.surface] == 0) {
            areas[instance.surface] = surface_area(&input->surfaces[instance.surface]);
        }
        largest_scales[instance.surface] = KILN_MAX(largest_scales[instance.surface], instance.scale);
        total += areas[instance.surface] * instance.scale * instance.scale;
    }
    return total;
}

static void chart_batch(void *context, size_t index) {
    const Charting *charting = context;
    Batch *batch = &charting->batches[index];
    for (uint32_t s = batch->first; s < batch->end && !batch->failed; s++) {
        const double scale = charting->largest_scales[s];
        const double texel = charting->texel / (scale > 0 ? scale : 1);
        const ChartSettings settings = {
            .texel = texel, .gutter = texel * charting->padding, .longest_side = texel * charting->longest_side};
        const ChartSource *source = &charting->input->surfaces[s];
        const KeptCharts kept = charting->kept[s];
        batch->failed =
            kept.count ? !kiln_charts_rebuild(charting->pool, source, &settings, kept.charts, kept.count, &batch->arena,
                                              &charting->charts[s])
                       : !kiln_charts_build(charting->pool, source, &settings, &batch->arena, &charting->charts[s]);
    }
}

static bool chart_surfaces(Charting *charting, const AtlasSettings *settings, double area, Arena *arena) {
    const double side = area > 0 ? sqrt(area / USUAL_COVERAGE) : 1;
    charting->texel = settings->density > 0 ? 1 / settings->density : side / settings->size;
    charting->longest_side = LONGEST_CHART * side / charting->texel;
    const AtlasInput *input = charting->input;
    uint32_t count = 0;
    for (uint32_t s = 0; s < input->surface_count; count++) {
        const uint32_t first = s;
        for (size_t work = 0; s < input->surface_count && work < BATCH_TRIANGLES; s++) {
            work += (size_t)input->surfaces[s].triangle_count + 1;
        }
        charting->batches[count] = (Batch){.first = first, .end = s};
    }
    kiln_pool_for(charting->pool, count, chart_batch, charting);
    bool failed = false;
    for (uint32_t b = 0; b < count; b++) {
        failed |= charting->batches[b].failed;
        kiln_arena_adopt(arena, &charting->batches[b].arena);
    }
    return !failed && !arena->failed;
}

// Starts from the size that the area alone needs, and doubles it until the density is reached.
static bool pack_to_density(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, double area,
                            Arena *arena, Atlas *atlas) {
    const Charts *charts = atlas->charts;
    uint32_t size = MIN_SIZE;
    while (size < sqrt(area) * settings->density && size <= UINT32_MAX / 4) {
        size *= 2;
    }
    for (; size <= KILN_MAX_ATLAS_SIZE; size *= 2) {
        *atlas = (Atlas){.size = size, .charts = charts};
        if (!kiln_pack(pool, input, settings, arena, atlas)) {
            return false;
        }
        if (!atlas->size_needed && (!atlas->chart_count || atlas->texels_per_metre >= settings->density)) {
            return true;
        }
    }
    *atlas = (Atlas){.size = KILN_MAX_ATLAS_SIZE, .size_needed = KILN_MAX(size, atlas->size_needed), .charts = charts};
    return true;
}

// Gives the reductions the numbers that their charts will have.
static bool keep_reduced_charts(const Charting *charting, Reductions reductions, Arena *arena) {
    for (Reduction *reduction = reductions.items; reduction < reductions.items + reductions.count; reduction++) {
        const uint32_t surface = charting->input->instances[reduction->instance].surface;
        KeptCharts *kept = &charting->kept[surface];
        if (!kept->charts) {
            kept->charts = KILN_ALLOC(arena, uint32_t, charting->charts[surface].count);
            kept->places = kiln_unset_indices(arena, charting->charts[surface].count);
        }
        if (!kept->charts || !kept->places) {
            return false;
        }
        if (kept->places[reduction->chart] == KILN_NONE) {
            kept->places[reduction->chart] = kept->count;
            kept->charts[kept->count++] = reduction->chart;
        }
        reduction->chart = kept->places[reduction->chart];
    }
    return true;
}

// What a seam costs depends on the size of a texel, so the foreground is charted again once its backdrops are reduced.
static bool pack_to_size(Charting *charting, const AtlasSettings *settings, Arena *arena, Atlas *atlas) {
    const Backdrops backdrops = kiln_find_backdrops(charting->input, charting->charts, arena);
    atlas->reductions = backdrops.reductions;
    return !arena->failed &&
           (!atlas->reductions.count || (keep_reduced_charts(charting, atlas->reductions, arena) &&
                                         chart_surfaces(charting, settings, backdrops.area, arena))) &&
           kiln_pack(charting->pool, charting->input, settings, arena, atlas);
}

static bool is_vast(const ChartSource *source) {
    bool vast = false;
    for (size_t i = 0; i < (size_t)source->vertex_count * 3; i++) {
        vast |= fabsf(source->positions[i]) > FARTHEST_POSITION;
    }
    return vast;
}

// The same scene, with each vast surface made smaller and placed larger. Check the arena afterwards.
static AtlasInput shrink_vast_surfaces(const AtlasInput *input, Arena *arena) {
    ChartSource *surfaces = KILN_COPY(arena, ChartSource, input->surfaces, input->surface_count);
    AtlasInstance *instances = KILN_COPY(arena, AtlasInstance, input->instances, input->instance_count);
    if (!surfaces || !instances) {
        return *input;
    }
    for (uint32_t s = 0; s < input->surface_count; s++) {
        const size_t count = (size_t)surfaces[s].vertex_count * 3;
        float *smaller = is_vast(&surfaces[s]) ? KILN_ALLOC(arena, float, count) : NULL;
        for (size_t i = 0; smaller && i < count; i++) {
            smaller[i] = surfaces[s].positions[i] * SHRINKING;
        }
        surfaces[s].positions = smaller ? smaller : surfaces[s].positions;
    }
    for (uint32_t p = 0; p < input->instance_count; p++) {
        const uint32_t s = instances[p].surface;
        instances[p].scale /= surfaces[s].positions == input->surfaces[s].positions ? 1 : SHRINKING;
    }
    return (AtlasInput){surfaces, input->surface_count, instances, input->instance_count};
}

bool kiln_atlas_build(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena, Atlas *atlas) {
    Arena scratch = {0};
    const AtlasInput shrunk = shrink_vast_surfaces(input, &scratch);
    input = &shrunk;
    double *areas = KILN_ALLOC(&scratch, double, input->surface_count);
    double *largest_scales = KILN_ZEROED(&scratch, double, input->surface_count);
    Charting charting = {
        .pool = pool,
        .input = input,
        .largest_scales = largest_scales,
        .padding = settings->padding,
        .kept = KILN_ZEROED(&scratch, KeptCharts, input->surface_count),
        .batches = KILN_ALLOC(&scratch, Batch, input->surface_count),
        .charts = KILN_ZEROED(arena, Charts, input->surface_count),
    };
    *atlas = (Atlas){.size = settings->size, .charts = charting.charts};
    bool done = !scratch.failed && !arena->failed;
    if (done) {
        const double area = placed_area(input, areas, largest_scales);
        done = chart_surfaces(&charting, settings, area, arena) &&
               (settings->density > 0 ? pack_to_density(pool, input, settings, area, arena, atlas)
                                      : pack_to_size(&charting, settings, arena, atlas));
    }
    kiln_arena_free(&scratch);
    return done;
}

// Opaque and never dark, so that it stands out from the empty texels.
static uint32_t chart_colour(uint32_t number) {
    uint32_t mixed = (number + 1) * 0x9E3779B1U;
    mixed = (mixed ^ (mixed >> 15)) * 0x85EBCA6BU;
    return (mixed ^ (mixed >> 13)) | 0xFF404040U;
}

void kiln_atlas_draw(const AtlasInput *input, const Atlas *atlas, uint32_t side, uint8_t *rgba) {
    uint32_t number = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        const Charts *charts = &atlas->charts[input->instances[p].surface];
        const float *uvs = atlas->uvs[p];
        for (uint32_t c = 0; c < charts->count; c++) {
            const uint32_t colour = chart_colour(number++);
            for (uint32_t i = charts->first_triangle[c]; i < charts->first_triangle[c + 1]; i++) {
                const uint32_t *points = charts->corner_points + 3 * (size_t)charts->triangles[i];
                const float *const corners[3] = {uvs + 2 * (size_t)points[0], uvs + 2 * (size_t)points[1],
                                                 uvs + 2 * (size_t)points[2]};
                kiln_fill_texels(corners, FILL_CLOSED, colour, side, rgba);
            }
        }
    }
}
