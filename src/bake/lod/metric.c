// Gathers the attributes that the simplifier weighs, and says what distance a change in each is worth.
#include "bake/lod/metric.h"

#include "gltf/accessor.h"
#include "query/materials.h"

#include <assert.h>
#include <string.h>

const char *const KILN_WEIGHED_NAMES[WEIGHED_COUNT] = {"NORMAL", "TEXCOORD_0", "COLOR_0", "TEXCOORD_1"};

// The parts of a character or a prop are seen together, so they are measured by the asset's size. A cup in a town must
// not be, so no mesh counts as more than this many times its own.
static const double MAX_SIZE_FACTOR = 4;
// A change of one in a normal or a colour counts as much as this fraction of the mesh's size.
static const double NORMAL_WEIGHT = 0.007;
static const double COLOR_WEIGHT = 0.02;
// A texture that slides along the surface shows less than a surface that moves, unless it cuts the outline.
static const double SLIDE_WEIGHT = 0.25;

// The most components that any patch has; 0 if none has the stream.
static uint32_t width_of(const LodSurface *surface, WeighedStream stream) {
    const Soup *soup = &surface->soup;
    uint32_t width = 0;
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        const uint32_t accessor = kiln_attribute(soup->mesh->primitives[p].attributes, KILN_WEIGHED_NAMES[stream]);
        if (soup->patches[p].sources.count && accessor != KILN_NONE &&
            !(stream == WEIGHED_NORMAL && surface->is_faceted[p])) {
            width = KILN_MAX(kiln_shape_width(soup->document->accessors.items[accessor].format.shape), width);
        }
    }
    return KILN_MIN(width, stream == WEIGHED_COLOR ? 4 : stream == WEIGHED_NORMAL ? 3 : 2);
}

// An array for the soup's vertices, with room for the twins, gets their items too.
static void copy_to_twins(const LodSurface *surface, void *items, size_t size) {
    for (size_t v = surface->soup.vertex_count; items && v < surface->vertex_count; v++) {
        memcpy((uint8_t *)items + v * size, (const uint8_t *)items + surface->original_of[v] * size, size);
    }
}

// For each vertex, the distance along the surface that one unit of its UVs spans, by its patch's density.
static float *uv_scales(const LodSurface *surface, const float *uvs, Arena *arena) {
    Arena scratch = {0};
    float *scales = KILN_ALLOC(arena, float, surface->vertex_count);
    double(*areas)[2] = kiln_arena_zeroed(&scratch, surface->soup.mesh->primitive_count, sizeof *areas);
    for (size_t t = 0; areas && t < surface->triangles.count; t++) {
        const uint32_t *indices = surface->triangles.indices + t * 3;
        const float *a = uvs + (size_t)indices[0] * 2;
        const float *b = uvs + (size_t)indices[1] * 2;
        const float *c = uvs + (size_t)indices[2] * 2;
        areas[surface->patch_of[indices[0]]][0] += kiln_length(kiln_triangle_normal(surface->positions, indices));
        areas[surface->patch_of[indices[0]]][1] +=
            fabs((double)(b[0] - a[0]) * (c[1] - a[1]) - (double)(b[1] - a[1]) * (c[0] - a[0]));
    }
    // UVs into a palette cover next to no area, and would otherwise outweigh everything.
    const double most = 2 * kiln_box_longest_side(&surface->bounds);
    for (uint32_t p = 0; areas && scales && p < surface->soup.mesh->primitive_count; p++) {
        const SoupPatch *patch = &surface->soup.patches[p];
        const bool is_cut_out =
            kiln_alpha_mode(surface->soup.document, surface->soup.mesh->primitives[p].material) == ALPHA_MASK;
        const double scale = areas[p][1] > 0 ? KILN_MIN(sqrt(areas[p][0] / areas[p][1]), most) : 0;
        for (size_t v = patch->first_vertex; v < patch->first_vertex + patch->sources.count; v++) {
            scales[v] = (float)(is_cut_out ? scale / SLIDE_WEIGHT : scale);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return scales;
}

static uint32_t uv_set_of(WeighedStream stream) {
    return stream == WEIGHED_TEXCOORD_0 ? 0 : stream == WEIGHED_TEXCOORD_1 ? 1 : KILN_NONE;
}

static void weigh_stream(const LodSurface *surface, const MeshContext *context, WeighedStream stream, uint32_t width,
                         Arena *arena, ErrorMetric *metric) {
    const Soup *soup = &surface->soup;
    float *values = KILN_ZEROED(arena, float, (size_t)surface->vertex_count *width);
    for (uint32_t p = 0; values && p < soup->mesh->primitive_count; p++) {
        if (stream != WEIGHED_NORMAL || !surface->is_faceted[p]) {
            kiln_patch_gather(soup, p, kiln_attribute(soup->mesh->primitives[p].attributes, KILN_WEIGHED_NAMES[stream]),
                              values, width, width, arena);
        }
    }
    copy_to_twins(surface, values, width * sizeof *values);
    const bool is_uv = uv_set_of(stream) != KILN_NONE;
    float *factors = is_uv && width == 2 && !arena->failed ? uv_scales(surface, values, arena) : NULL;
    // The game may sample a set that no material does, as it does a lightmap.
    const float *detail = factors && kiln_lod_samples_uv_set(surface, context->textures, uv_set_of(stream))
                              ? kiln_lod_texture_detail(surface, context->textures, uv_set_of(stream), arena)
                              : NULL;
    for (uint32_t v = 0; factors && detail && v < soup->vertex_count; v++) {
        factors[v] *= detail[v];
    }
    copy_to_twins(surface, factors, sizeof *factors);
    const double weight =
        is_uv ? SLIDE_WEIGHT : (stream == WEIGHED_NORMAL ? NORMAL_WEIGHT : COLOR_WEIGHT) * metric->size;
    metric->streams[stream] = (Columns){metric->mesh.attribute_count, width};
    for (uint32_t c = 0; values && c < width; c++) {
        assert(metric->mesh.attribute_count < KILN_MAX_SIMPLIFY_ATTRIBUTES);
        metric->mesh.attributes[metric->mesh.attribute_count++] =
            (SimplifyAttribute){values + c, width, (float)weight, factors, is_uv};
    }
}

static const bool *locks_of(const LodSurface *surface, const bool *from_outside, Arena *arena) {
    if (!from_outside && !surface->is_locked) {
        return NULL;
    }
    bool *is_locked = KILN_ALLOC(arena, bool, surface->vertex_count);
    for (uint32_t v = 0; is_locked && v < surface->soup.vertex_count; v++) {
        is_locked[v] = (from_outside && from_outside[v]) || (surface->is_locked && surface->is_locked[v]);
    }
    copy_to_twins(surface, is_locked, sizeof *is_locked);
    return is_locked;
}

static const float *importance_with_twins(const LodSurface *surface, const MeshContext *context, Arena *arena) {
    const float *own = kiln_lod_importance(surface, &context->importance, arena);
    float *all = own ? KILN_ALLOC(arena, float, surface->vertex_count) : NULL;
    if (all) {
        copy_to_twins(surface, memcpy(all, own, surface->soup.vertex_count * sizeof *all), sizeof *all);
    }
    return all;
}

bool kiln_metric_build(const LodSurface *surface, const MeshContext *context, Arena *arena, ErrorMetric *metric) {
    *metric = (ErrorMetric){.mesh = {surface->vertex_count, surface->positions, surface->point_of, surface->island_of,
                                     locks_of(surface, context->is_locked, arena),
                                     importance_with_twins(surface, context, arena),
                                     .shapes = kiln_shapes_build(surface, context->deformation, arena)}};
    const double side = kiln_box_longest_side(&surface->bounds);
    metric->size = context->asset_size > side ? KILN_MIN(context->asset_size, side * MAX_SIZE_FACTOR) : side;
    for (WeighedStream stream = 0; stream < WEIGHED_COUNT; stream++) {
        const uint32_t width = width_of(surface, stream);
        if (width && (stream != WEIGHED_NORMAL || !surface->ignores_normals)) {
            weigh_stream(surface, context, stream, width, arena, metric);
        }
    }
    return !arena->failed;
}
