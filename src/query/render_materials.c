#include "query/render_materials.h"

#include "query/sampler.h"

#include <string.h>

static RenderMaterial bare_material(const MaterialView *view) {
    RenderMaterial material = {.normal_scale = view->normal_scale,
                               .alpha_mode = view->alpha_mode,
                               .cutoff = view->alpha_cutoff,
                               .is_two_sided = view->is_double_sided};
    memcpy(material.color, view->base_color, sizeof material.color);
    return material;
}

static bool wants_colors(RenderMaterialDetail detail, const MaterialView *view) {
    return detail >= (view->alpha_mode == ALPHA_OPAQUE ? MATERIAL_COLORS : MATERIAL_CUTOUTS);
}

static bool wants_normals(RenderMaterialDetail detail) {
    return detail == MATERIAL_NORMALS || detail == MATERIAL_ALL;
}

static void request_reflectance(TextureCache *cache, RenderMaterialDetail detail, ReflectanceView *view) {
    if (!wants_normals(detail)) {
        view->slots[MAP_CLEARCOAT_NORMAL] = kiln_texture_slot(cache->document, NULL);
    }
    for (MaterialMap map = 0; map < MAP_COUNT; map++) {
        kiln_texture_request(cache, &view->slots[map], kiln_map_kind(map), false);
    }
}

static void find_maps(TextureCache *cache, ReflectanceView *view) {
    for (MaterialMap map = 0; map < MAP_COUNT; map++) {
        view->factors.maps[map] = kiln_slot_texture(cache, &view->slots[map], kiln_map_kind(map));
    }
}

bool kiln_render_materials_load(const Work *work, const Document *document, RenderMaterialDetail detail,
                                uint32_t max_side, Arena *arena, RenderMaterials *materials) {
    const uint32_t count = document->materials.count;
    *materials =
        (RenderMaterials){KILN_ALLOC(arena, RenderMaterial, count + 1), KILN_ALLOC(arena, MaterialView, count + 1),
                          count, detail >= MATERIAL_SMOOTH ? KILN_ALLOC(arena, ReflectanceView, count + 1) : NULL};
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
        if (wants_normals(detail)) {
            kiln_texture_request(&cache, &view->normal_texture, TEXEL_NORMAL, false);
        }
        if (materials->reflectances && !view->is_unlit) {
            materials->reflectances[m] = kiln_reflectance_view(document, m < count ? m : KILN_NONE, view);
            materials->items[m].reflectance = &materials->reflectances[m].factors;
            request_reflectance(&cache, detail, &materials->reflectances[m]);
        }
    }
    const bool ok = kiln_textures_decode(&cache, true);
    for (uint32_t m = 0; ok && m < count; m++) {
        const MaterialView *view = &materials->views[m];
        if (wants_colors(detail, view)) {
            materials->items[m].color_map = kiln_slot_texture(&cache, &view->base_color_texture, TEXEL_COLOR);
        }
        if (wants_normals(detail)) {
            materials->items[m].normal_map = kiln_slot_texture(&cache, &view->normal_texture, TEXEL_NORMAL);
        }
        if (materials->reflectances && !view->is_unlit) {
            find_maps(&cache, &materials->reflectances[m]);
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
