#include "raster/shares.h"

#include <stdlib.h>

enum {
    // How far back a facet is looked for. One that is missed is only shaded twice.
    SEARCH_REACH = 16
};

// Until the pixel is complete, x and y are weighted sums from its first sample. The list has room.
static inline void add(Shares *shares, const Facet *facet, float weight, float x, float y) {
    const uint32_t count = shares->list.count;
    for (uint32_t back = 1; back <= KILN_MIN(count, SEARCH_REACH); back++) {
        Share *share = &shares->list.items[count - back];
        if (share->facet == facet) {
            *share = (Share){facet, share->weight + weight, share->x + x * weight, share->y + y * weight};
            return;
        }
    }
    KILN_APPEND(shares->list, (Share){facet, weight, x * weight, y * weight});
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

static inline bool add_sample(Shares *shares, const Tile *tile, size_t sample, float x, float y) {
    TranslucentFragments *sorted = &shares->sorted;
    sorted->count = 0;
    if ((tile->fragments.count && !sort_fragments(sorted, tile, sample, shares->blends_in_order)) ||
        !KILN_RESERVE(shares->list, sorted->count + 1)) {
        return false;
    }
    float passed = 1;
    for (uint32_t v = 0; v < sorted->count && passed > 1e-4F; v++) {
        add(shares, tile->facets[sorted->items[v].facet], passed * sorted->items[v].alpha, x, y);
        passed *= 1 - sorted->items[v].alpha;
    }
    if (tile->nearest[sample] != KILN_NONE) {
        add(shares, tile->facets[tile->nearest[sample]], passed, x, y);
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
static bool add_whole(Shares *shares, const Tile *tile, size_t first, size_t x, size_t y) {
    if (tile->nearest[first] == KILN_NONE) {
        return true;
    }
    const Facet *facet = tile->facets[tile->nearest[first]];
    const float side = (float)tile->raster->shot.supersampling;
    const float middle = (side - 1) / 2;
    return KILN_PUSH(shares->list, (Share){facet, 1, (float)(uint32_t)x * side + middle - facet->x[0],
                                           (float)(uint32_t)y * side + middle - facet->y[0]});
}

bool kiln_shares_find(Shares *shares, const Tile *tile, size_t x, size_t y) {
    const uint32_t side = tile->raster->shot.supersampling;
    const size_t first = kiln_tile_sample(tile, x, y);
    shares->list.count = 0;
    if (is_uniform(tile, first, side)) {
        return add_whole(shares, tile, first, x, y);
    }
    for (uint32_t down = 0; down < side; down++) {
        for (uint32_t across = 0; across < side; across++) {
            if (!add_sample(shares, tile, first + (size_t)down * KILN_TILE_SIDE + across, (float)across, (float)down)) {
                return false;
            }
        }
    }
    for (uint32_t s = 0; s < shares->list.count; s++) {
        Share *share = &shares->list.items[s];
        share->x = share->x / share->weight + ((float)((uint32_t)x * side) - share->facet->x[0]);
        share->y = share->y / share->weight + ((float)((uint32_t)y * side) - share->facet->y[0]);
        share->weight /= (float)(side * side);
    }
    return true;
}

void kiln_shares_free(Shares *shares) {
    kiln_heap_free(shares->list.items);
    kiln_heap_free(shares->sorted.items);
}
