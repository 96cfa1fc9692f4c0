// Packs rasterised charts, largest first, each as low as it fits (the bottom-left heuristic), and searches for the
// highest density at which all fit.
#include "atlas/pack/pack.h"

#include "atlas/pack/reduce.h"
#include "atlas/pack/search.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    BATCH_TRIANGLES = 4096,
    MIN_CELLS = 1024,
    CELLS_PER_PIECE = 32, // along a side, were the pieces all alike
};

static const Effort EFFORTS[] = {
    {.finest_cell = 1, .fineness = 0.5, .min_stride = 4, .stride_shift = 2, .tolerance = 0.06, .restarts = 1},
    {.finest_cell = 1, .fineness = 1, .min_stride = 3, .stride_shift = 3, .tolerance = 0.025, .restarts = 4},
    {.finest_cell = 0.5, .fineness = 2, .min_stride = 1, .stride_shift = 5, .tolerance = 0.004, .restarts = 24},
};

// A piece's bulk is its area with the gutter, plus this much of its box: rings and hooks are hard to place late.
static const double BOX_WEIGHT = 0.2;

typedef struct ChartName {
    uint32_t surface;
    uint32_t chart;
} ChartName;

typedef struct OutlineBatch {
    size_t first;
    size_t end;
    Arena arena;
    bool failed;
} OutlineBatch;

// The outlines of all the surfaces' charts, one surface after another.
typedef struct Outlining {
    const Charts *charts;
    size_t *first_outline; // for each surface
    ChartName *names;
    ChartOutline *outlines;
    OutlineBatch *batches;
} Outlining;

static void outline_batch(void *context, size_t index) {
    const Outlining *outlining = context;
    OutlineBatch *batch = &outlining->batches[index];
    Arena scratch = {0};
    for (size_t i = batch->first; i < batch->end && !batch->failed; i++) {
        const ChartName name = outlining->names[i];
        batch->failed = !kiln_outline_create(&outlining->charts[name.surface], name.chart, &scratch, &batch->arena,
                                             &outlining->outlines[i]);
    }
    kiln_arena_free(&scratch);
}

// Names the charts, and returns how many batches they make.
static size_t batch_charts(Outlining *outlining, uint32_t surface_count) {
    size_t count = 0, batch_count = 0, work = BATCH_TRIANGLES;
    for (uint32_t s = 0; s < surface_count; s++) {
        const Charts *charts = &outlining->charts[s];
        outlining->first_outline[s] = count;
        for (uint32_t c = 0; c < charts->count; c++) {
            if (work >= BATCH_TRIANGLES) {
                outlining->batches[batch_count++] = (OutlineBatch){.first = count};
                work = 0;
            }
            work += charts->first_triangle[c + 1] - charts->first_triangle[c];
            outlining->names[count++] = (ChartName){s, c};
            outlining->batches[batch_count - 1].end = count;
        }
    }
    return batch_count;
}

static bool outline_charts(Pool *pool, Outlining *outlining, uint32_t surface_count, Arena *arena) {
    size_t count = 0;
    for (uint32_t s = 0; s < surface_count; s++) {
        count += outlining->charts[s].count;
    }
    outlining->first_outline = KILN_ALLOC(arena, size_t, surface_count);
    outlining->names = KILN_ALLOC(arena, ChartName, count);
    outlining->outlines = KILN_ALLOC(arena, ChartOutline, count);
    outlining->batches = KILN_ALLOC(arena, OutlineBatch, count);
    if (arena->failed) {
        return false;
    }
    const size_t batch_count = batch_charts(outlining, surface_count);
    kiln_pool_for(pool, batch_count, outline_batch, outlining);
    bool failed = false;
    for (size_t b = 0; b < batch_count; b++) {
        failed |= outlining->batches[b].failed;
        kiln_arena_adopt(arena, &outlining->batches[b].arena);
    }
    return !failed;
}

// Copies of one chart stay together, so that they can share a raster.
static int bulkier_first(const void *left, const void *right) {
    const PackPiece *a = left, *b = right;
    if (a->bulk != b->bulk) {
        return a->bulk > b->bulk ? -1 : 1;
    }
    if (a->outline != b->outline) {
        return a->outline < b->outline ? -1 : 1;
    }
    return a->instance < b->instance ? -1 : 1;
}

static void list_pieces(const AtlasInput *input, const Outlining *outlining, PackPiece *pieces) {
    uint32_t count = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        const AtlasInstance instance = input->instances[p];
        for (uint32_t c = 0; c < outlining->charts[instance.surface].count; c++) {
            const ChartOutline *outline = &outlining->outlines[outlining->first_outline[instance.surface] + c];
            pieces[count++] = (PackPiece){.outline = outline, .scale = instance.scale, .instance = p, .chart = c};
        }
    }
}

static void order_pieces(const TexelGrid *grid, PackPiece *pieces, uint32_t count) {
    double area = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        area += kiln_piece_area(piece);
    }
    // In metres, were half the square covered.
    const double gutter = (2 * grid->radius + grid->cell) * sqrt(2 * area) / grid->size;
    for (PackPiece *piece = pieces; piece < pieces + count; piece++) {
        const ChartOutline *outline = piece->outline;
        const double scale = piece->scale,
                     box = (outline->extent[0] * scale + gutter) * (outline->extent[1] * scale + gutter);
        piece->bulk = (outline->area * scale + outline->perimeter * gutter / 2) * scale + BOX_WEIGHT * box;
    }
    qsort(pieces, count, sizeof *pieces, bulkier_first);
    double longest = 0;
    for (uint32_t i = count; i-- > 0;) {
        longest = KILN_MAX(longest, pieces[i].outline->extent[0] * pieces[i].scale);
        pieces[i].longest = longest;
    }
}

// Cells are about a texel; they are larger where there are few pieces to many texels, since little is then lost.
static double cell_for(uint32_t size, uint32_t piece_count, const Effort *effort) {
    const double wanted = KILN_MAX(MIN_CELLS, CELLS_PER_PIECE * sqrt(piece_count)) * effort->fineness;
    double cell = effort->finest_cell;
    while (size / cell > 1.5 * wanted) {
        cell *= 2;
    }
    return cell;
}

// The side of the smallest square that holds every piece as a speck, if that is more than `size`; otherwise 0.
static uint32_t size_needed(const AtlasSettings *settings, uint32_t size, uint64_t piece_count) {
    // The margin for rounding grows with the size, but has not cost a cell by the largest.
    const TexelGrid grid = kiln_texel_grid_create(settings, KILN_MAX_ATLAS_SIZE, 1);
    const double needed = ceil(ceil(sqrt((double)piece_count)) * kiln_speck_cells(&grid) * grid.cell + grid.origin);
    return needed > size ? (uint32_t)KILN_MIN(needed, UINT32_MAX) : 0;
}

// The last resort, which cannot fail at a size that size_needed accepts. Returns the density.
static double arrange_specks(const Packing *packing, PackSpot *spots) {
    assert(packing->piece_count > 0);
    const uint32_t pitch = kiln_speck_cells(&packing->grid), across = packing->grid.cells / pitch;
    for (uint32_t i = 0; i < packing->piece_count; i++) {
        spots[i] = (PackSpot){.x = i % across * pitch, .y = i / across * pitch};
    }
    return kiln_speck_density(packing->pieces[0].longest);
}

static bool write_uvs(const AtlasInput *input, const Packing *packing, const PackSpot *spots, Arena *arena,
                      Atlas *atlas) {
    float **uvs = KILN_ALLOC(arena, float *, input->instance_count);
    for (uint32_t p = 0; uvs && p < input->instance_count; p++) {
        const Charts *charts = &atlas->charts[input->instances[p].surface];
        uvs[p] = KILN_ALLOC(arena, float, charts->count ? 2 * (size_t)charts->first_point[charts->count] : 0);
    }
    if (!uvs || arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < packing->piece_count; i++) {
        const PackPiece *piece = &packing->pieces[i];
        const PackFrame frame = kiln_frame_create(&packing->grid, piece, atlas->texels_per_metre);
        const Charts *charts = &atlas->charts[input->instances[piece->instance].surface];
        kiln_frame_write(&packing->grid, charts, piece, &frame, spots[i], uvs[piece->instance]);
        atlas->coverage += piece->outline->area * frame.stretch[0] * frame.stretch[1] / atlas->size / atlas->size;
    }
    atlas->uvs = (const float *const *)uvs;
    return true;
}

static bool place_pieces(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *scratch,
                         Arena *arena, Packing *packing, PackSpot *spots, Atlas *atlas) {
    Outlining outlining = {.charts = atlas->charts};
    PackPiece *pieces = KILN_ALLOC(scratch, PackPiece, packing->piece_count);
    if (!pieces || !outline_charts(pool, &outlining, input->surface_count, scratch)) {
        return false;
    }
    packing->grid =
        kiln_texel_grid_create(settings, atlas->size, cell_for(atlas->size, packing->piece_count, &packing->effort));
    list_pieces(input, &outlining, pieces);
    if (settings->density == 0 && !kiln_reduce_pieces(input, pieces, packing->piece_count, arena, atlas)) {
        return false;
    }
    order_pieces(&packing->grid, pieces, packing->piece_count);
    packing->pieces = pieces;
    const bool has_room = packing->grid.cells >= kiln_speck_cells(&packing->grid);
    if (has_room && !kiln_search_density(pool, packing, &atlas->texels_per_metre, spots)) {
        return false;
    }
    if (atlas->texels_per_metre == 0) {
        packing->grid = kiln_texel_grid_create(settings, atlas->size, 1);
        atlas->texels_per_metre = arrange_specks(packing, spots);
    }
    return true;
}

bool kiln_pack(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena, Atlas *atlas) {
    uint64_t count = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        count += atlas->charts[input->instances[p].surface].count;
    }
    // At twice the side that specks need, gutters take a quarter of the square before the charts have any length.
    uint32_t size = atlas->size;
    while (settings->may_grow && settings->density == 0 && size < KILN_MAX_ATLAS_SIZE &&
           size_needed(settings, size / 2, count)) {
        size = KILN_MIN(2 * size, KILN_MAX_ATLAS_SIZE);
    }
    *atlas = (Atlas){
        .size = size,
        .size_needed = count ? size_needed(settings, size, count) : 0,
        .chart_count = (uint32_t)KILN_MIN(count, UINT32_MAX),
        .charts = atlas->charts,
        .reductions = atlas->reductions,
    };
    if (atlas->size_needed) {
        return true;
    }
    Arena scratch = {0};
    Packing packing = {.piece_count = atlas->chart_count,
                       .effort = EFFORTS[KILN_MAX(1, KILN_MIN(settings->effort, KILN_COUNT_OF(EFFORTS))) - 1],
                       .simd = settings->simd};
    PackSpot *spots = KILN_ALLOC(&scratch, PackSpot, count);
    const bool done =
        spots &&
        (!packing.piece_count || place_pieces(pool, input, settings, &scratch, arena, &packing, spots, atlas)) &&
        write_uvs(input, &packing, spots, arena, atlas);
    kiln_arena_free(&scratch);
    return done;
}
