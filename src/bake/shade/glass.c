#include "bake/shade/glass.h"

#include "query/images.h"
#include "query/sampler.h"

typedef struct GlassLoader {
    const Document *document;
    uint32_t *images; // those to decode
    uint32_t count;
    Bitmap *bitmaps;
} GlassLoader;

// An image that cannot be read counts as white.
static bool decode(void *context, size_t index, Arena *results) {
    const GlassLoader *loader = context;
    const uint32_t image = loader->images[index];
    Failure failure = {0};
    if (!kiln_decode_texels(loader->document->images.items[image].bytes, results, &loader->bitmaps[image], &failure)) {
        loader->bitmaps[image] = (Bitmap){0};
    }
    return !failure.out_of_memory;
}

bool kiln_glass_load(const Work *work, const Document *document, const RenderMaterials *materials, Arena *arena,
                     Glass *glass) {
    const uint32_t image_count = document->images.count;
    GlassLoader loader = {document, KILN_ALLOC(arena, uint32_t, image_count), 0,
                          KILN_ZEROED(arena, Bitmap, image_count)};
    bool *is_wanted = KILN_ZEROED(arena, bool, image_count);
    Transfer *transfer = KILN_ALLOC(arena, Transfer, 1);
    if (arena->failed) {
        return false;
    }
    for (const MaterialView *view = materials->views; view < materials->views + materials->material_count; view++) {
        const uint32_t images[] = {view->transmission_texture.image, view->base_color_texture.image,
                                   view->metallic > 0 ? view->metallic_roughness_texture.image : KILN_NONE};
        for (size_t i = 0; view->transmission > 0 && i < KILN_COUNT_OF(images); i++) {
            if (images[i] != KILN_NONE && !is_wanted[images[i]]) {
                is_wanted[images[i]] = true;
                loader.images[loader.count++] = images[i];
            }
        }
    }
    kiln_transfer_init(transfer);
    *glass = (Glass){materials, loader.bitmaps, transfer};
    return kiln_work_run(work, &(Jobs){loader.count, decode, .context = &loader}, arena);
}

static MappedTexture map_of(const Glass *glass, const Document *document, const Primitive *primitive,
                            const TextureSlot *slot, Arena *arena) {
    if (slot->image == KILN_NONE || !glass->bitmaps[slot->image].rgba) {
        return (MappedTexture){0};
    }
    return (MappedTexture){kiln_sampled_texture(&slot->sampler, &glass->bitmaps[slot->image], 1, true),
                           kiln_slot_uvs(document, primitive, slot, arena)};
}

static bool has_vertex_alpha(const Geometry *geometry) {
    bool found = false;
    for (size_t v = 0; geometry->colors && v < geometry->vertex_count; v++) {
        found |= geometry->colors[v * 4 + 3] < 1;
    }
    return found;
}

const Glazing *kiln_glazing_of(const Glass *glass, const Document *document, const Primitive *primitive,
                               const Geometry *geometry, bool alpha_is_wind, Arena *arena) {
    const MaterialView *view =
        &glass->materials->views[KILN_MIN(primitive->material, glass->materials->material_count)];
    Glazing glazing = {geometry, glass->transfer,
                       view->alpha_mode != ALPHA_OPAQUE && !alpha_is_wind && has_vertex_alpha(geometry),
                       view->is_unlit ? 0 : view->transmission, .metallic = view->metallic};
    if (glazing.transmission > 0) {
        glazing.transmission_map = map_of(glass, document, primitive, &view->transmission_texture, arena);
        glazing.metallic_map = map_of(glass, document, primitive, &view->metallic_roughness_texture, arena);
        glazing.color_map = map_of(glass, document, primitive, &view->base_color_texture, arena);
    }
    return glazing.has_vertex_alpha || glazing.transmission > 0 ? KILN_COPY(arena, Glazing, &glazing, 1) : NULL;
}
