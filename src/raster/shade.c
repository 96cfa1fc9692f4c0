// Works out how much each facet contributes to a pixel, and shades it once for all its samples there, as multisampling
// does. Translucent fragments are blended from the front.
#include "raster/shade.h"

#include "raster/fill.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Contribution {
    const Facet *facet;
    float weight; // a pixel's weights add up to its coverage
    float x, y;   // the middle of what is seen, from the facet's first corner
} Contribution;

// One of the surfaces at a sample, which are listed from the front.
typedef struct SampleLayer {
    uint32_t contribution;
    float alpha;
    bool is_last;
} SampleLayer;

// Zero is ready for use.
typedef struct Contributions {
    KILN_ARRAY(Contribution) list;
    TranslucentFragments sorted; // scratch
    bool blends_in_order;        // as in Layers
    Opacity opacity;
    // Transmission tints what lies behind it, so weights alone cannot sum a pixel that has any.
    bool transmits;
    KILN_ARRAY(SampleLayer) layers;
    KILN_ARRAY(PixelShade) shades; // scratch, for each contribution
} Contributions;

enum {
    // How far back a facet is looked for. One that is missed is only shaded twice.
    SEARCH_REACH = 16
};

// Until the pixel is complete, x and y are weighted sums from its first sample. The list has room. Gives the index.
static inline uint32_t add(Contributions *found, const Facet *facet, float weight, float x, float y) {
    const uint32_t count = found->list.count;
    for (uint32_t back = 1; back <= KILN_MIN(count, SEARCH_REACH); back++) {
        Contribution *item = &found->list.items[count - back];
        if (item->facet == facet) {
            *item = (Contribution){facet, item->weight + weight, item->x + x * weight, item->y + y * weight};
            return count - back;
        }
    }
    KILN_APPEND(found->list, (Contribution){facet, weight, x * weight, y * weight});
    return count;
}

// At equal depths the later one is in front.
static int nearest_first(const void *left, const void *right) {
    const TranslucentFragment *a = left;
    const TranslucentFragment *b = right;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return (a->facet < b->facet) - (a->facet > b->facet);
}

static int latest_first(const void *left, const void *right) {
    const TranslucentFragment *a = left;
    const TranslucentFragment *b = right;
    return (a->facet < b->facet) - (a->facet > b->facet);
}

static bool is_one_instance(const TranslucentFragments *fragments, const Tile *tile) {
    const uint32_t first = tile->facets[fragments->items[0].facet]->source.instance;
    bool same = true;
    for (uint32_t v = 1; v < fragments->count; v++) {
        same &= tile->facets[fragments->items[v].facet]->source.instance == first;
    }
    return same;
}

// Engines sort whole objects, so several of those go by depth in any case.
static bool sort_fragments(TranslucentFragments *sorted, const Tile *tile, size_t sample, bool blends_in_order) {
    sorted->count = 0;
    for (uint32_t v = tile->last_fragments[sample]; v != KILN_NONE; v = tile->fragments.items[v].previous) {
        if (tile->fragments.items[v].depth <= tile->depths[sample] && !KILN_PUSH(*sorted, tile->fragments.items[v])) {
            return false;
        }
    }
    if (sorted->count > 1) {
        const bool is_in_order = blends_in_order && is_one_instance(sorted, tile);
        qsort(sorted->items, sorted->count, sizeof(TranslucentFragment), is_in_order ? latest_first : nearest_first);
    }
    return true;
}

static inline bool add_sample(Contributions *found, const Tile *tile, size_t sample, float x, float y) {
    TranslucentFragments *sorted = &found->sorted;
    sorted->count = 0;
    if ((tile->fragments.count && !sort_fragments(sorted, tile, sample, found->blends_in_order)) ||
        !KILN_RESERVE(found->list, sorted->count + 1) || !KILN_RESERVE(found->layers, sorted->count + 1)) {
        return false;
    }
    float passed = 1;
    for (uint32_t v = 0; v < sorted->count && passed > 1e-4F; v++) {
        const Facet *facet = tile->facets[sorted->items[v].facet];
        const float alpha = sorted->items[v].alpha;
        const bool transmits = kiln_transmits(kiln_facet_geometry(tile, facet)->material, found->opacity);
        const uint32_t index = add(found, facet, passed * alpha, x, y);
        KILN_APPEND(found->layers, (SampleLayer){index, alpha, false});
        found->transmits |= transmits;
        passed *= transmits ? 1 : 1 - alpha;
    }
    if (tile->nearest[sample] != KILN_NONE) {
        const uint32_t index = add(found, tile->facets[tile->nearest[sample]], passed, x, y);
        KILN_APPEND(found->layers, (SampleLayer){index, 1, false});
    }
    if (found->layers.count) {
        found->layers.items[found->layers.count - 1].is_last = true;
    }
    return true;
}

static bool is_uniform(const Tile *tile, size_t first, size_t side) {
    uint32_t differences = tile->fragments.count;
    for (size_t down = 0; down < side; down++) {
        for (size_t across = 0; across < side; across++) {
            differences |= tile->nearest[first + down * KILN_TILE_SIDE + across] ^ tile->nearest[first];
        }
    }
    return differences == 0;
}

// Most pixels see one facet or none.
static bool add_whole(Contributions *found, const Tile *tile, size_t first, size_t x, size_t y) {
    if (tile->nearest[first] == KILN_NONE) {
        return true;
    }
    const Facet *facet = tile->facets[tile->nearest[first]];
    const float side = (float)tile->raster->shot.supersampling;
    const float middle = (side - 1) / 2;
    return KILN_PUSH(found->list, (Contribution){facet, 1, (float)(uint32_t)x * side + middle - facet->x[0],
                                                 (float)(uint32_t)y * side + middle - facet->y[0]});
}

// Replaces the list with that of a pixel, in a tile that is not empty. False when memory runs out.
static bool find_contributions(Contributions *found, const Tile *tile, size_t x, size_t y) {
    assert(!tile->is_empty);
    const uint32_t side = tile->raster->shot.supersampling;
    const size_t first = kiln_tile_sample(tile, x, y);
    found->list.count = found->layers.count = 0;
    found->transmits = false;
    if (is_uniform(tile, first, side)) {
        return add_whole(found, tile, first, x, y);
    }
    for (uint32_t down = 0; down < side; down++) {
        for (uint32_t across = 0; across < side; across++) {
            if (!add_sample(found, tile, first + (size_t)down * KILN_TILE_SIDE + across, (float)across, (float)down)) {
                return false;
            }
        }
    }
    for (uint32_t s = 0; s < found->list.count; s++) {
        Contribution *item = &found->list.items[s];
        item->x = item->x / item->weight + ((float)((uint32_t)x * side) - item->facet->x[0]);
        item->y = item->y / item->weight + ((float)((uint32_t)y * side) - item->facet->y[0]);
        item->weight /= (float)(side * side);
    }
    return !found->transmits || KILN_RESERVE(found->shades, found->list.count);
}

static void free_contributions(Contributions *found) {
    kiln_heap_free(found->list.items);
    kiln_heap_free(found->sorted.items);
    kiln_heap_free(found->layers.items);
    kiln_heap_free(found->shades.items);
}

static PixelShade sum_contributions(const Shader *shader, const Contributions *found, FacetSurfaces *surfaces) {
    PixelShade sum = {{0}, {0}};
    for (uint32_t s = 0; s < found->list.count; s++) {
        const Contribution *item = &found->list.items[s];
        PixelShade shade = shader->shade(shader, kiln_surface_of(surfaces, item->facet), item->x, item->y);
        shade.color[3] = 1;
        sum.color += shade.color * item->weight;
        sum.extra += shade.extra * item->weight;
    }
    return sum;
}

// The same sum for a pixel with transmission, sample by sample.
static PixelShade sum_layers(const Shader *shader, Contributions *found, FacetSurfaces *surfaces) {
    for (uint32_t s = 0; s < found->list.count; s++) {
        const Contribution *item = &found->list.items[s];
        found->shades.items[s] = shader->shade(shader, kiln_surface_of(surfaces, item->facet), item->x, item->y);
    }
    PixelShade sum = {{0}, {0}};
    // The fourth lane is what no surface covers.
    Float4 passed = {1, 1, 1, 1};
    for (uint32_t i = 0; i < found->layers.count; i++) {
        const SampleLayer layer = found->layers.items[i];
        PixelShade shade = found->shades.items[layer.contribution];
        shade.color[3] = 1;
        shade.extra[3] = 0;
        sum.color += shade.color * passed * layer.alpha;
        passed *= 1 - layer.alpha + shade.extra * layer.alpha;
        if (layer.is_last) {
            sum.extra += passed - passed[3];
            passed = (Float4){1, 1, 1, 1};
        }
    }
    const float samples = (float)(surfaces->raster->shot.supersampling * surfaces->raster->shot.supersampling);
    return (PixelShade){sum.color / samples, sum.extra / samples};
}

// Gives one contribution the weight of all, with a chance in proportion to its own.
static void pick_contribution(Contributions *found, size_t pixel) {
    Contribution *items = found->list.items;
    float total = 0;
    for (uint32_t s = 0; s < found->list.count; s++) {
        total += items[s].weight;
    }
    float rest = (float)((uint32_t)pixel * 2654435769U >> 8) * 0x1p-24F * total;
    uint32_t picked = 0;
    for (; picked + 1 < found->list.count && rest >= items[picked].weight; picked++) {
        rest -= items[picked].weight;
    }
    items[0] = (Contribution){items[picked].facet, total, items[picked].x, items[picked].y};
    found->list.count = 1;
}

static bool shade_tile(void *context, const Tile *tile) {
    const Shader *shader = context;
    const FacetRange pixels = kiln_tile_pixels(tile);
    FacetSurfaces surfaces;
    kiln_surfaces_init(&surfaces, tile->raster);
    Contributions found = {.blends_in_order = shader->blends_in_order, .opacity = shader->opacity};
    bool ok = true;
    for (size_t y = pixels.top; ok && y <= pixels.bottom; y++) {
        for (size_t x = pixels.left; ok && x <= pixels.right; x++) {
            ok = tile->is_empty || find_contributions(&found, tile, x, y);
            const size_t pixel = y * tile->raster->shot.width + x;
            if (shader->picks_one && found.list.count > 1) {
                pick_contribution(&found, pixel);
            }
            shader->write(shader, pixel,
                          found.transmits ? sum_layers(shader, &found, &surfaces)
                                          : sum_contributions(shader, &found, &surfaces));
        }
    }
    free_contributions(&found);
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
