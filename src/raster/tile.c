// Each sample keeps only its nearest opaque facet, as in Burns and Hunt, "The Visibility Buffer" (2013), and a list of
// translucent fragments, as in Carpenter, "The A-buffer, an Antialiased Hidden Surface Method" (1984).
#include "raster/tile.h"

#include "raster/fill.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

// A facet whose alpha must be looked up.
typedef struct Deferred {
    float depth;
    uint32_t facet;
} Deferred;

typedef KILN_ARRAY(Deferred) Queue;

static int nearest_first(const void *left, const void *right) {
    const Deferred *a = left;
    const Deferred *b = right;
    return a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                : (a->facet > b->facet) - (a->facet < b->facet);
}

// Cut-outs come last and from the front, so that the depth test spares most of a crown's texture lookups.
static bool fill_facets(Tile *tile, size_t count, Opacity opacity, Queue *queue) {
    bool ok = true;
    queue->count = 0;
    for (uint32_t f = 0; ok && f < count; f++) {
        __builtin_prefetch(tile->facets[KILN_MIN(f + 8, count - 1)]);
        const Facet *facet = tile->facets[f];
        const float depth = facet->depth[0] + facet->depth[1] + facet->depth[2];
        ok = kiln_facet_is_opaque(tile, facet, opacity) ? kiln_fill_facet(tile, f, opacity)
                                                        : KILN_PUSH(*queue, (Deferred){isnan(depth) ? 0 : depth, f});
    }
    if (queue->count > 1) {
        qsort(queue->items, queue->count, sizeof(Deferred), nearest_first);
    }
    for (uint32_t i = 0; ok && i < queue->count; i++) {
        ok = kiln_fill_facet(tile, queue->items[i].facet, opacity);
    }
    return ok;
}

static bool draw_tile(Tile *tile, uint32_t index, Opacity opacity, Queue *queue) {
    const Raster *raster = tile->raster;
    assert(index < raster->tile_count);
    const uint32_t left = index % raster->tiles_across * KILN_TILE_SIDE;
    const uint32_t top = index / raster->tiles_across * KILN_TILE_SIDE;
    const uint32_t right = KILN_MIN(left + KILN_TILE_SIDE, raster->shot.width * raster->shot.supersampling) - 1;
    const uint32_t bottom = KILN_MIN(top + KILN_TILE_SIDE, raster->shot.height * raster->shot.supersampling) - 1;
    tile->index = index;
    tile->patch = (FacetRange){(uint16_t)left, (uint16_t)top, (uint16_t)right, (uint16_t)bottom};
    tile->is_empty = raster->starts[index] == raster->starts[index + 1];
    tile->fragments.count = 0;
    tile->facets = raster->facets + raster->starts[index];
    const size_t count = raster->starts[index + 1] - raster->starts[index];
    for (size_t i = 0; count && i < KILN_COUNT_OF(tile->depths); i++) {
        tile->nearest[i] = KILN_NONE;
        tile->depths[i] = INFINITY;
    }
    return fill_facets(tile, count, opacity, queue);
}

typedef struct Drawing {
    const Raster *raster;
    Opacity opacity;
    TileReader *read;
    void *context;
    atomic_bool failed;
} Drawing;

static void draw_row_of_tiles(void *context, size_t row) {
    Drawing *drawing = context;
    const Raster *raster = drawing->raster;
    Tile tile;
    tile.raster = raster;
    tile.fragments = (TranslucentFragments){0};
    Queue queue = {0};
    for (uint32_t column = 0; column < raster->tiles_across; column++) {
        if (!draw_tile(&tile, (uint32_t)row * raster->tiles_across + column, drawing->opacity, &queue) ||
            !drawing->read(drawing->context, &tile)) {
            drawing->failed = true;
        }
    }
    kiln_heap_free(tile.fragments.items);
    kiln_heap_free(queue.items);
}

bool kiln_tiles_draw(Pool *pool, const Raster *raster, Opacity opacity, TileReader *read, void *context) {
    Drawing drawing = {raster, opacity, read, context, false};
    kiln_pool_for(pool, raster->tile_count ? raster->tile_count / raster->tiles_across : 0, draw_row_of_tiles,
                  &drawing);
    return !drawing.failed;
}
