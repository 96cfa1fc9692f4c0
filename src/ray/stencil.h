// How much light a material stops, at every scale. A ray reads the scale of the gap to its neighbours, so that a few
// dozen rays see a lacy leaf's true density instead of noise (Amanatides, "Ray Tracing with Cones", 1984).
#pragma once

#include "raster/model.h"

typedef struct StencilLevel {
    const uint8_t *opacity;
    uint32_t width;
    uint32_t height;
} StencilLevel;

typedef struct OpacityStencil {
    StencilLevel levels[KILN_MAX_MIP_LEVELS];
    uint32_t level_count;
    EdgeMode edge_x;
    EdgeMode edge_y;
} OpacityStencil;

bool kiln_render_material_is_solid(const RenderMaterial *material);
// Check the arena before use.
OpacityStencil kiln_stencil_build(const RenderMaterial *material, Arena *arena);

static inline uint32_t kiln_stencil_texel(float coordinate, uint32_t size, EdgeMode edge) {
    if (coordinate >= 0 && coordinate < 1) {
        return KILN_MIN((uint32_t)(coordinate * (float)size), size - 1);
    }
    float unit = edge == EDGE_CLAMP ? coordinate : coordinate - floorf(coordinate);
    if (edge == EDGE_MIRROR && floorf(coordinate * 0.5F) * 2 != floorf(coordinate)) {
        unit = 1 - unit;
    }
    return unit >= 1 ? size - 1 : unit > 0 ? KILN_MIN((uint32_t)(unit * (float)size), size - 1) : 0;
}

// From 0 to 1, averaged over about `footprint` texels of level 0.
static inline float kiln_stencil_opacity(const OpacityStencil *stencil, float u, float v, float footprint) {
    const uint32_t texels = footprint >= 1 ? (uint32_t)KILN_MIN(footprint, (float)KILN_MAX_IMAGE_SIDE) : 0;
    const uint32_t wanted = texels ? 32 - (uint32_t)__builtin_clz(texels) : 0;
    const StencilLevel *level = &stencil->levels[KILN_MIN(wanted, stencil->level_count - 1)];
    const size_t row = kiln_stencil_texel(v, level->height, stencil->edge_y);
    return (float)level->opacity[row * level->width + kiln_stencil_texel(u, level->width, stencil->edge_x)] *
           (1.0F / 255);
}
