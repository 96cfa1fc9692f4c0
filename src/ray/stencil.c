#include "ray/stencil.h"

#include <assert.h>

static uint8_t opacity_of(const RenderMaterial *material, uint32_t alpha) {
    const float opacity = material->alpha_mode == ALPHA_OPAQUE ? 255 : (float)alpha * material->color[3];
    return material->alpha_mode == ALPHA_MASK ? (opacity >= material->cutoff * 255 ? 255 : 0)
                                              : (uint8_t)lrintf(opacity);
}

bool kiln_render_material_is_solid(const RenderMaterial *material) {
    return material->alpha_mode == ALPHA_OPAQUE || (!material->color_map.has_alpha && opacity_of(material, 255) == 255);
}

static StencilLevel top_level(const RenderMaterial *material, Arena *arena) {
    const Bitmap *bitmap = material->color_map.has_alpha ? material->color_map.levels : NULL;
    const size_t count = bitmap ? (size_t)bitmap->width * bitmap->height : 1;
    uint8_t by_alpha[256];
    for (uint32_t alpha = 0; alpha < 256; alpha++) {
        by_alpha[alpha] = opacity_of(material, alpha);
    }
    uint8_t *opacity = KILN_ALLOC(arena, uint8_t, count);
    for (size_t i = 0; opacity && i < count; i++) {
        opacity[i] = by_alpha[bitmap ? bitmap->rgba[i * 4 + 3] : 255];
    }
    return (StencilLevel){opacity, bitmap ? bitmap->width : 1, bitmap ? bitmap->height : 1};
}

static StencilLevel halve(StencilLevel from, Arena *arena) {
    const uint32_t width = (from.width + 1) / 2;
    const uint32_t height = (from.height + 1) / 2;
    uint8_t *opacity = KILN_ALLOC(arena, uint8_t, (size_t)width * height);
    for (size_t y = 0; opacity && y < height; y++) {
        const uint8_t *upper = from.opacity + y * 2 * from.width;
        const uint8_t *lower = y * 2 + 1 < from.height ? upper + from.width : upper;
        for (size_t x = 0; x < width; x++) {
            const size_t right = KILN_MIN(x * 2 + 1, from.width - 1);
            opacity[y * width + x] = (uint8_t)((upper[x * 2] + upper[right] + lower[x * 2] + lower[right] + 2) / 4);
        }
    }
    return (StencilLevel){opacity, width, height};
}

OpacityStencil kiln_stencil_build(const RenderMaterial *material, Arena *arena) {
    OpacityStencil stencil = {{top_level(material, arena)}, 1, material->color_map.edge_x, material->color_map.edge_y};
    for (const StencilLevel *last = stencil.levels; !arena->failed && (last->width > 1 || last->height > 1); last++) {
        assert(stencil.level_count < KILN_MAX_MIP_LEVELS);
        stencil.levels[stencil.level_count++] = halve(*last, arena);
    }
    return stencil;
}
