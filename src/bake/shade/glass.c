#include "bake/shade/glass.h"

#include "query/sampler.h"

bool kiln_glass_load(const Work *work, const Document *document, const RenderMaterials *materials, Arena *arena,
                     Glass *glass) {
    Transfer *transfer = KILN_ALLOC(arena, Transfer, 1);
    *glass = (Glass){materials, kiln_texture_cache(work, document, arena), transfer};
    if (arena->failed) {
        return false;
    }
    for (const MaterialView *view = materials->views; view < materials->views + materials->material_count; view++) {
        const TextureSlot *slots[] = {&view->transmission_texture, &view->base_color_texture,
                                      &view->metallic_roughness_texture};
        for (size_t i = 0; view->transmission > 0 && i < (view->metallic > 0 ? 3U : 2U); i++) {
            kiln_texture_request(&glass->textures, slots[i], TEXEL_DATA, false);
        }
    }
    kiln_transfer_init(transfer);
    return kiln_textures_decode(&glass->textures, false);
}

// An image that cannot be read counts as white.
static MappedTexture map_of(Glass *glass, const Document *document, const Primitive *primitive, const TextureSlot *slot,
                            Arena *arena) {
    const SampledTexture texture = kiln_slot_texture(&glass->textures, slot, TEXEL_DATA);
    return texture.level_count ? (MappedTexture){texture, kiln_slot_uvs(document, primitive, slot, arena)}
                               : (MappedTexture){0};
}

static bool has_vertex_alpha(const Geometry *geometry) {
    bool found = false;
    for (size_t v = 0; geometry->colors && v < geometry->vertex_count; v++) {
        found |= geometry->colors[v * 4 + 3] < 1;
    }
    return found;
}

const Glazing *kiln_glazing_of(Glass *glass, const Document *document, const Primitive *primitive,
                               const Geometry *geometry, Arena *arena) {
    const MaterialView *view = kiln_material_view_of(glass->materials, primitive->material);
    Glazing glazing = {geometry, glass->transfer,
                       view->alpha_mode != ALPHA_OPAQUE && !view->has_own_wind && has_vertex_alpha(geometry),
                       view->is_unlit ? 0 : view->transmission, .metallic = view->metallic};
    if (glazing.transmission > 0) {
        glazing.transmission_map = map_of(glass, document, primitive, &view->transmission_texture, arena);
        if (view->metallic > 0) {
            glazing.metallic_map = map_of(glass, document, primitive, &view->metallic_roughness_texture, arena);
        }
        glazing.color_map = map_of(glass, document, primitive, &view->base_color_texture, arena);
    }
    return glazing.has_vertex_alpha || glazing.transmission > 0 ? KILN_COPY(arena, Glazing, &glazing, 1) : NULL;
}
