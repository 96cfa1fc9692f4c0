// Shades unlit colour, normals and depth, for impostors.
#include "raster/shade.h"

typedef struct LayerShader {
    Shader base;
    Layers layers;
} LayerShader;

// `extra` is the normal and the depth.
static PixelShade shade_layers(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const Layers *layers = &((const LayerShader *)shader)->layers;
    PixelShade shade = {layers->albedo ? kiln_surface_albedo(surface, &shader->transfer, x, y) : (Float4){0},
                        layers->normals ? kiln_surface_normal(surface, &shader->transfer, x, y) : (Float4){0}};
    const Ramp depths = kiln_facet_depths(surface->facet, &surface->slopes);
    shade.extra[3] = kiln_ramp_at(&depths, x, y)[0];
    return shade;
}

static void write_layers(const Shader *shader, size_t pixel, PixelShade sum) {
    const Layers *layers = &((const LayerShader *)shader)->layers;
    if (layers->albedo) {
        kiln_shade_store(&shader->transfer, sum.color, layers->albedo + pixel * 4);
    }
    const Float4 normal = kiln_float4_unit(sum.extra);
    for (size_t axis = 0; layers->normals && axis < 3; axis++) {
        layers->normals[pixel * 3 + axis] = normal[axis];
    }
    if (layers->depths) {
        layers->depths[pixel] = sum.color[3] > 0 ? sum.extra[3] / sum.color[3] : 0;
    }
}

bool kiln_render_layers(Pool *pool, Model model, const Shot *shot, const Layers *layers) {
    LayerShader shader = {{.shade = shade_layers,
                           .write = write_layers,
                           .opacity = OPACITY_BLENDED,
                           .picks_one = layers->picks_one,
                           .blends_in_order = layers->blends_in_order},
                          *layers};
    return kiln_shade(pool, model, shot, &shader.base);
}
