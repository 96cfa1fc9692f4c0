// Edge functions after Pineda, "A Parallel Algorithm for Polygon Rasterization" (1988), solved for each row's span.
#include "raster/fill.h"

#include "raster/ramp.h"

#include <assert.h>
#include <string.h>

// Positive inside. With corners at multiples of 1/256 it is exact in doubles, and a multiple of 2^-16.
typedef struct Edge {
    double at_start; // of the row
    double down;
    double reach; // from the value at a row's start to where the edge crosses it
    // Added to the crossing: 1 for the end of the span that the edge bounds, and out of reach for the other.
    double to_first, to_end;
} Edge;

// A sample on an edge belongs to the triangle that has it as a top or left edge. The nudge settles that, and keeps
// every crossing far enough from a sample for rounding not to matter. A level edge counts as a very shallow left one.
static inline Edge make_edge(const Facet *facet, size_t from, size_t to, double sign, FacetRange patch) {
    const double across = ((double)facet->y[from] - facet->y[to]) * sign;
    const double down = ((double)facet->x[to] - facet->x[from]) * sign;
    const double value = across * ((double)patch.left - facet->x[from]) + down * ((double)patch.top - facet->y[from]);
    const double slope = across + 0x1p-80;
    const double far = copysign(0x1p500, slope);
    return (Edge){value + copysign(0x1p-17, across * 0x1p200 + down), down, -1 / slope, far - 0x1p500 + 1,
                  far + 0x1p500 + 1};
}

// From the patch's left; `end` is past the last sample.
typedef struct Span {
    int32_t first, end;
} Span;

// Without branches, which small triangles would mispredict.
static inline Span next_span(Edge edges[3], double width) {
    double low = 0;
    double high = width;
    for (size_t i = 0; i < 3; i++) {
        const double crossing = edges[i].at_start * edges[i].reach;
        low = KILN_MAX(crossing + edges[i].to_first, low);
        high = KILN_MIN(crossing + edges[i].to_end, high);
        edges[i].at_start += edges[i].down;
    }
    return (Span){(int32_t)KILN_MIN(low, width), (int32_t)KILN_MAX(high, -width)};
}

// What decides a facet's alpha.
typedef struct Stencil {
    Ramp ramp;                 // u, v and the alpha that multiplies the map's
    const SampledTexture *map; // or NULL
    float level;
    float cutoff;   // from which it is opaque
    bool blends;    // below that
    bool transmits; // so it is a translucent fragment even where it is opaque
} Stencil;

static Stencil make_stencil(const Geometry *geometry, const Facet *facet, const Slopes *slopes, Opacity opacity) {
    const RenderMaterial *material = geometry->material;
    const bool is_mapped = material->color_map.level_count && material->color_map.has_alpha && geometry->color_uvs;
    Float4 corners[3];
    for (size_t c = 0; c < 3; c++) {
        const size_t vertex = geometry->indices[(size_t)facet->source.triangle * 3 + c];
        const float *uv = is_mapped ? geometry->color_uvs + vertex * 2 : (const float[2]){0};
        corners[c] =
            (Float4){uv[0], uv[1], material->color[3] * (geometry->colors ? geometry->colors[vertex * 4 + 3] : 1)};
    }
    Stencil stencil = {.ramp = kiln_ramp(slopes, corners), .map = is_mapped ? &material->color_map : NULL};
    stencil.level = is_mapped ? kiln_ramp_level(&stencil.ramp, stencil.map, 1) : 0;
    stencil.blends = material->alpha_mode == ALPHA_BLEND && opacity != OPACITY_CUT;
    stencil.transmits = kiln_transmits(material, opacity);
    stencil.cutoff = material->alpha_mode == ALPHA_MASK ? material->cutoff : stencil.blends ? 0.999F : 0.5F;
    if (material->alpha_mode == ALPHA_OPAQUE) {
        stencil.cutoff = -INFINITY;
    }
    return stencil;
}

static bool add_fragment(Tile *tile, size_t sample, TranslucentFragment fragment) {
    if (tile->fragments.count == 0) {
        memset(tile->last_fragments, 0xFF, sizeof tile->last_fragments);
    }
    fragment.previous = tile->last_fragments[sample];
    tile->last_fragments[sample] = tile->fragments.count;
    return KILN_PUSH(tile->fragments, fragment);
}

// One row of a facet.
typedef struct Stroke {
    uint32_t facet;
    Span span;
    size_t sample; // at the span's zero,
    float x, y;    // which lies this far from the first corner
    float depth, depth_step;
} Stroke;

// At equal depths the later facet wins, as in viewers.
static inline void draw_opaque(Tile *tile, const Stroke *stroke) {
    int32_t i = stroke->span.first;
    do {
        const size_t sample = stroke->sample + (size_t)i;
        const Int4 along = i + (Int4){0, 1, 2, 3};
        const Float4 depths = stroke->depth + stroke->depth_step * __builtin_convertvector(along, Float4);
        Int4 old_depths;
        Int4 old_facets;
        memcpy(&old_depths, tile->depths + sample, sizeof old_depths);
        memcpy(&old_facets, tile->nearest + sample, sizeof old_facets);
        const Int4 wins = (depths <= (Float4)old_depths) & (along < stroke->span.end);
        const Int4 new_depths = ((Int4)depths & wins) | (old_depths & ~wins);
        const Int4 new_facets = ((int32_t)stroke->facet & wins) | (old_facets & ~wins);
        memcpy(tile->depths + sample, &new_depths, sizeof new_depths);
        memcpy(tile->nearest + sample, &new_facets, sizeof new_facets);
        i += 4;
    } while (i < stroke->span.end);
}

static bool draw_stencilled(Tile *tile, const Stroke *stroke, const Stencil *stencil) {
    for (int32_t i = stroke->span.first; i < stroke->span.end; i++) {
        const size_t sample = stroke->sample + (size_t)i;
        const float depth = stroke->depth + stroke->depth_step * (float)i;
        if (!(depth <= tile->depths[sample])) {
            continue;
        }
        const Float4 at = kiln_ramp_at(&stencil->ramp, stroke->x + (float)i, stroke->y);
        const float alpha =
            stencil->map ? at[2] * kiln_sampled_texture_alpha(stencil->map, at[0], at[1], stencil->level) : at[2];
        const bool covers = alpha >= stencil->cutoff;
        if (covers && !stencil->transmits) {
            const bool wins = depth < tile->depths[sample] || stroke->facet > tile->nearest[sample];
            tile->nearest[sample] = wins ? stroke->facet : tile->nearest[sample];
            tile->depths[sample] = depth;
        } else if ((covers || (stencil->blends && alpha > 0.001F)) &&
                   !add_fragment(tile, sample, (TranslucentFragment){stroke->facet, depth, covers ? 1 : alpha, 0})) {
            return false;
        }
    }
    return true;
}

bool kiln_fill_facet(Tile *tile, uint32_t index, Opacity opacity) {
    const Facet *facet = tile->facets[index];
    const FacetRange patch = {
        KILN_MAX(facet->patch.left, tile->patch.left), KILN_MAX(facet->patch.top, tile->patch.top),
        KILN_MIN(facet->patch.right, tile->patch.right), KILN_MIN(facet->patch.bottom, tile->patch.bottom)};
    assert(patch.left <= patch.right && patch.top <= patch.bottom);
    const double sign = copysign(1, kiln_facet_area(facet));
    Edge edges[] = {make_edge(facet, 0, 1, sign, patch), make_edge(facet, 1, 2, sign, patch),
                    make_edge(facet, 2, 0, sign, patch)};
    const Slopes slopes = kiln_facet_slopes(facet);
    const Ramp depths = kiln_facet_depths(facet, &slopes);
    const bool is_opaque = kiln_facet_is_opaque(tile, facet, opacity);
    const Stencil stencil =
        is_opaque ? (Stencil){0} : make_stencil(kiln_facet_geometry(tile, facet), facet, &slopes, opacity);
    Stroke stroke = {.facet = index, .x = (float)patch.left - facet->x[0], .depth_step = depths.across[0]};
    for (size_t y = patch.top; y <= patch.bottom; y++) {
        stroke.span = next_span(edges, patch.right - patch.left + 1);
        stroke.sample = (y - tile->patch.top) * KILN_TILE_SIDE + patch.left - tile->patch.left;
        stroke.y = (float)(int32_t)y - facet->y[0];
        stroke.depth = kiln_ramp_at(&depths, stroke.x, stroke.y)[0];
        if (is_opaque) {
            draw_opaque(tile, &stroke);
        } else if (!draw_stencilled(tile, &stroke, &stencil)) {
            return false;
        }
    }
    return true;
}
