// Counts the samples that a model covers, without shading them.
#include "raster/tile.h"

typedef struct Counting {
    const Coverage *coverage;
    uint32_t *covered; // samples, for each tile
} Counting;

static uint32_t count_covered(const uint32_t *nearest, size_t across, size_t down) {
    uint32_t count = 0;
    for (size_t y = 0; y < down; y++) {
        for (size_t x = 0; x < across; x++) {
            count += nearest[y * KILN_TILE_SIDE + x] != KILN_NONE;
        }
    }
    return count;
}

static void write_pixel(const Coverage *coverage, const Tile *tile, size_t x, size_t y) {
    const size_t side = tile->raster->shot.supersampling;
    const size_t pixel = y * tile->raster->shot.width + x;
    const uint32_t *nearest = tile->nearest + kiln_tile_sample(tile, x, y);
    if (coverage->pixels) {
        coverage->pixels[pixel] = tile->is_empty ? 0 : (float)count_covered(nearest, side, side) / (float)(side * side);
    }
    if (coverage->samples) {
        const uint32_t facet = tile->is_empty ? KILN_NONE : nearest[side / 2 * (KILN_TILE_SIDE + 1)];
        coverage->samples[pixel] =
            facet != KILN_NONE ? tile->facets[facet]->source : (VisibilitySample){KILN_NONE, KILN_NONE};
    }
}

static bool count_tile(void *context, const Tile *tile) {
    const Counting *counting = context;
    const Coverage *coverage = counting->coverage;
    counting->covered[tile->index] = tile->is_empty ? 0 : count_covered(tile->nearest, KILN_TILE_SIDE, KILN_TILE_SIDE);
    const FacetRange pixels = kiln_tile_pixels(tile);
    for (size_t y = pixels.top; (coverage->pixels || coverage->samples) && y <= pixels.bottom; y++) {
        for (size_t x = pixels.left; x <= pixels.right; x++) {
            write_pixel(coverage, tile, x, y);
        }
    }
    return true;
}

bool kiln_render_coverage(Pool *pool, Model model, const Shot *shot, Coverage *coverage) {
    Arena arena = {0};
    Raster raster;
    bool ok = kiln_raster_build(pool, model, shot, &arena, &raster);
    Counting counting = {coverage, KILN_ALLOC(&arena, uint32_t, raster.tile_count)};
    ok = ok && counting.covered && kiln_tiles_draw(pool, &raster, OPACITY_CUT, count_tile, &counting);
    double covered = 0;
    for (uint32_t t = 0; ok && t < raster.tile_count; t++) {
        covered += counting.covered[t];
    }
    const double side = raster.shot.supersampling;
    coverage->fraction = covered > 0 ? covered / (side * side * shot->width * shot->height) : 0;
    kiln_arena_free(&arena);
    return ok;
}
