#include "raster/shade.h"

#include "raster/shares.h"

#include <string.h>

static PixelShade sum_shares(const Shader *shader, const Shares *shares, FacetSurfaces *surfaces) {
    PixelShade sum = {{0}, {0}};
    for (uint32_t s = 0; s < shares->list.count; s++) {
        const Share *share = &shares->list.items[s];
        PixelShade shade = shader->shade(shader, kiln_surface_of(surfaces, share->facet), share->x, share->y);
        shade.color[3] = 1;
        sum.color += shade.color * share->weight;
        sum.extra += shade.extra * share->weight;
    }
    return sum;
}

// Gives one share the weight of all, with a chance in proportion to its own.
static void pick_share(Shares *shares, size_t pixel) {
    Share *items = shares->list.items;
    float total = 0;
    for (uint32_t s = 0; s < shares->list.count; s++) {
        total += items[s].weight;
    }
    float rest = (float)((uint32_t)pixel * 2654435769U >> 8) * 0x1p-24F * total;
    uint32_t picked = 0;
    for (; picked + 1 < shares->list.count && rest >= items[picked].weight; picked++) {
        rest -= items[picked].weight;
    }
    items[0] = (Share){items[picked].facet, total, items[picked].x, items[picked].y};
    shares->list.count = 1;
}

static bool shade_tile(void *context, const Tile *tile) {
    const Shader *shader = context;
    const FacetRange pixels = kiln_tile_pixels(tile);
    FacetSurfaces surfaces;
    kiln_surfaces_init(&surfaces, tile->raster);
    Shares shares = {.blends_in_order = shader->blends_in_order};
    bool ok = true;
    for (size_t y = pixels.top; ok && y <= pixels.bottom; y++) {
        for (size_t x = pixels.left; ok && x <= pixels.right; x++) {
            ok = tile->is_empty || kiln_shares_find(&shares, tile, x, y);
            const size_t pixel = y * tile->raster->shot.width + x;
            if (shader->picks_one && shares.list.count > 1) {
                pick_share(&shares, pixel);
            }
            shader->write(shader, pixel, sum_shares(shader, &shares, &surfaces));
        }
    }
    kiln_shares_free(&shares);
    return ok;
}

bool kiln_shade(Pool *pool, Model model, const Shot *shot, Shader *shader) {
    kiln_transfer_init(&shader->transfer);
    Arena arena = {0};
    Raster raster;
    const bool ok = kiln_raster_build(pool, model, shot, &arena, &raster) &&
                    kiln_tiles_draw(pool, &raster, shader->opacity, shade_tile, shader);
    kiln_arena_free(&arena);
    return ok;
}

void kiln_shade_store(const Transfer *transfer, Float4 color, uint8_t rgba[4]) {
    if (!(color[3] > 0)) {
        memset(rgba, 0, 4);
        return;
    }
    const Float4 straight = color / color[3];
    for (size_t c = 0; c < 3; c++) {
        rgba[c] = kiln_transfer_to_srgb(transfer, KILN_MIN(KILN_MAX(straight[c], 0), 1));
    }
    rgba[3] = (uint8_t)(KILN_MIN(color[3], 1) * 255 + 0.5F);
}
