#include "query/texture_sampling.h"

#include "gltf/channels.h"
#include "gltf/json.h"
#include "query/sampler.h"
#include "query/scene.h"
#include "query/streams.h"

#include <stdlib.h>

enum {
    // Between two vertices the cutoff takes every value, and coverage is held at this interval.
    CUTOFF_STEP = 16,
};

static double *mesh_area_scales(const Document *document, Arena *arena) {
    const Matrix *worlds = kiln_scene_view(document, (SceneRequest){.parts = SCENE_WORLD}, arena).world;
    double *scales = KILN_ZEROED(arena, double, document->meshes.count);
    for (uint32_t n = 0; !arena->failed && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        const double scale = node->skin == KILN_NONE ? kiln_matrix_largest_scale(&worlds[n]) : 1;
        if (node->mesh != KILN_NONE) {
            scales[node->mesh] = KILN_MAX(scales[node->mesh], scale * scale);
        }
    }
    return scales;
}

TexturedSurfaces kiln_surfaces_find(const Document *document, Arena *arena) {
    size_t count = 0;
    for (const Mesh *mesh = document->meshes.items; mesh < document->meshes.items + document->meshes.count; mesh++) {
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            count += 1 + json_array_size(kiln_variant_mappings(&mesh->primitives[p]));
        }
    }
    TexturedSurface *items = KILN_ALLOC(arena, TexturedSurface, count);
    uint32_t *materials = KILN_ALLOC(arena, uint32_t, count);
    const double *scales = mesh_area_scales(document, arena);
    if (arena->failed) {
        return (TexturedSurfaces){0};
    }
    count = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const Primitive *primitive = &mesh->primitives[p];
            const json_t *mappings = kiln_variant_mappings(primitive);
            for (size_t i = 0; i <= json_array_size(mappings); i++) {
                items[count] = (TexturedSurface){primitive, scales[m] > 0 ? scales[m] : 1};
                materials[count++] = kiln_json_index_or(json_array_get(mappings, i), "material", primitive->material);
            }
        }
    }
    return (TexturedSurfaces){document, items, kiln_buckets_create(arena, materials, count, document->materials.count),
                              kiln_find_animated(document, KIND_MATERIAL, false, arena)};
}

// 256 when no alpha passes.
static uint32_t min_passing(double cutoff, double factor) {
    // The cutoff is a float, which must not take 0.2 past 51.
    const double alpha = factor > 0 ? ceil(cutoff / factor * 255 - 1e-4) : 256;
    return (uint32_t)KILN_MIN(KILN_MAX(alpha, 0), 256);
}

// The lowest and the highest cutoff of a primitive's vertices, and steps between them if those differ.
static void add_primitive_cutoffs(const Document *document, const Primitive *primitive, const MaterialView *material,
                                  Arena *scratch, Cutoffs *cutoffs) {
    const uint32_t accessor = kiln_attribute(primitive->attributes, "COLOR_0");
    const float *colors = kiln_stream_read(document, accessor, 4, scratch);
    float low = colors ? INFINITY : 1;
    float high = colors ? 0 : 1;
    for (size_t v = 0; colors && v < document->accessors.items[accessor].count; v++) {
        low = KILN_MIN(low, colors[v * 4 + 3]);
        high = KILN_MAX(high, colors[v * 4 + 3]);
    }
    const uint32_t first = min_passing(material->alpha_cutoff, (double)material->base_color[3] * high);
    const uint32_t last = min_passing(material->alpha_cutoff, (double)material->base_color[3] * low);
    for (uint32_t cutoff = first; cutoff <= KILN_MIN(last, 255); cutoff++) {
        if (cutoff == first || cutoff == last || cutoff % CUTOFF_STEP == 0) {
            kiln_cutoffs_add(cutoffs, (uint8_t)cutoff);
        }
    }
}

static Cutoffs material_cutoffs(const TexturedSurfaces *surfaces, uint32_t material, Arena *arena) {
    Cutoffs cutoffs = {0};
    if (kiln_alpha_mode(surfaces->document, material) != ALPHA_MASK) {
        return cutoffs;
    }
    const MaterialView view = kiln_material_view(surfaces->document, material);
    const uint32_t count = kiln_bucket_size(&surfaces->by_material, material);
    Arena scratch = {0};
    for (uint32_t i = 0; i < KILN_MAX(count, 1); i++) {
        const Primitive *primitive =
            count ? surfaces->items[kiln_bucket(&surfaces->by_material, material)[i]].primitive : &(Primitive){0};
        add_primitive_cutoffs(surfaces->document, primitive, &view, &scratch, &cutoffs);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return cutoffs;
}

const Cutoffs *kiln_find_cutoffs(const TexturedSurfaces *surfaces, Arena *arena) {
    Cutoffs *cutoffs = arena->failed ? NULL : KILN_ALLOC(arena, Cutoffs, surfaces->document->materials.count);
    for (uint32_t m = 0; !arena->failed && m < surfaces->document->materials.count; m++) {
        cutoffs[m] = material_cutoffs(surfaces, m, arena);
    }
    return cutoffs;
}
