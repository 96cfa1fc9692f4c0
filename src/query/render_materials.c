#include "query/render_materials.h"

#include "query/sampler.h"

#include <string.h>

static RenderMaterial bare_material(const MaterialView *view) {
    RenderMaterial material = {.normal_scale = view->normal_scale,
                               .alpha_mode = view->alpha_mode,
                               .cutoff = view->alpha_cutoff,
                               .is_two_sided = view->is_double_sided,
                               .is_unlit = view->is_unlit};
    memcpy(material.color, view->base_color, sizeof material.color);
    return material;
}

static bool wants_colors(RenderMaterialDetail detail, const MaterialView *view) {
    return detail >= (view->alpha_mode == ALPHA_OPAQUE ? MATERIAL_COLORS : MATERIAL_CUTOUTS);
}

bool kiln_render_materials_load(const Work *work, const Document *document, RenderMaterialDetail detail,
                                uint32_t max_side, Arena *arena, RenderMaterials *materials) {
    const uint32_t count = document->materials.count;
    *materials = (RenderMaterials){KILN_ALLOC(arena, RenderMaterial, count + 1),
                                   KILN_ALLOC(arena, MaterialView, count + 1), count};
    TextureCache cache = kiln_texture_cache(work, document, arena);
    cache.wants_mips = detail >= MATERIAL_COLORS;
    cache.max_side = max_side;
    if (arena->failed) {
        return false;
    }
    for (uint32_t m = 0; m <= count; m++) {
        const MaterialView *view = &materials->views[m];
        materials->views[m] = kiln_material_view(document, m < count ? m : KILN_NONE);
        materials->items[m] = bare_material(view);
        if (wants_colors(detail, view)) {
            kiln_texture_request(&cache, &view->base_color_texture, TEXEL_COLOR, view->alpha_mode != ALPHA_OPAQUE);
        }
        if (detail == MATERIAL_ALL) {
            kiln_texture_request(&cache, &view->normal_texture, TEXEL_NORMAL, false);
        }
    }
    const bool ok = kiln_textures_decode(&cache, true);
    for (uint32_t m = 0; ok && m < count; m++) {
        const MaterialView *view = &materials->views[m];
        if (wants_colors(detail, view)) {
            materials->items[m].color_map = kiln_slot_texture(&cache, &view->base_color_texture, TEXEL_COLOR);
        }
        if (detail == MATERIAL_ALL) {
            materials->items[m].normal_map = kiln_slot_texture(&cache, &view->normal_texture, TEXEL_NORMAL);
        }
    }
    return ok;
}

bool kiln_is_leaf(const Document *document, const kiln_bake_options *settings, uint32_t material,
                  const RenderMaterial *look) {
    if (!settings->foliage || material == KILN_NONE) {
        return false;
    }
    const char *name = document->materials.items[material].object.name;
    return look->alpha_mode == ALPHA_MASK || (name && kiln_globs_match(settings->leaves, name)) ||
           (look->alpha_mode == ALPHA_BLEND && look->color_map.has_alpha);
}
