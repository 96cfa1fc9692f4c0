// The shaders of pictures that people look at.
#include "raster/shade.h"

#include <string.h>

enum {
    CHECKER_CELLS = 32
};

typedef struct PictureShader {
    Shader base;
    Float4 key, fill; // towards the lights, which follow the camera
    float samples_per_pixel;
    const uint8_t *background;
    uint8_t *rgba;
} PictureShader;

// A warm key light over the viewer's left shoulder, a cool fill from the right, and a sky brighter than the ground.
static Float4 light_at(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const PictureShader *picture = (const PictureShader *)shader;
    const Float4 normal = kiln_surface_normal(surface, &shader->transfer, x, y);
    const float key = kiln_float4_dot(normal, picture->key);
    const float fill = kiln_float4_dot(normal, picture->fill);
    return (Float4){0.72F, 0.70F, 0.66F} * KILN_MAX(key, 0) + (Float4){0.16F, 0.18F, 0.22F} * KILN_MAX(fill, 0) +
           (0.24F + 0.1F * normal[1]);
}

static PixelShade shade_lit(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const Float4 albedo = kiln_surface_albedo(surface, &shader->transfer, x, y);
    return (PixelShade){.color =
                            surface->geometry->material->is_unlit ? albedo : albedo * light_at(shader, surface, x, y)};
}

static PixelShade shade_colors(const Shader *shader, const FacetSurface *surface, float x, float y) {
    (void)shader;
    return (PixelShade){.color = kiln_ramp_at(&surface->tint, x, y)};
}

// Decoded here, so that the stored bytes are the normal's.
static PixelShade shade_normals(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const Float4 bytes = kiln_surface_normal(surface, &shader->transfer, x, y) * 127.5F + 128;
    const float *light = shader->transfer.light;
    return (PixelShade){.color = {light[(uint8_t)bytes[0]], light[(uint8_t)bytes[1]], light[(uint8_t)bytes[2]]}};
}

// Red grows with u and green with v, so that charts can be told apart. What has no lightmap is grey.
static PixelShade shade_lightmap(const Shader *shader, const FacetSurface *surface, float x, float y) {
    Float4 color = {0.3F, 0.3F, 0.3F};
    if (surface->geometry->lightmap_uvs) {
        const Ramp ramp = kiln_ramp_of(&surface->slopes, surface->geometry->lightmap_uvs, 2, surface->vertices);
        const Float4 uv = kiln_ramp_at(&ramp, x, y);
        const float u = KILN_MIN(KILN_MAX(uv[0], 0), 1);
        const float v = KILN_MIN(KILN_MAX(uv[1], 0), 1);
        const bool is_dark = ((uint32_t)(u * CHECKER_CELLS) + (uint32_t)(v * CHECKER_CELLS)) % 2;
        color = (Float4){0.1F + 0.9F * u, 0.1F + 0.9F * v, 1 - 0.45F * (u + v)} * (is_dark ? 0.35F : 1);
    }
    return (PixelShade){.color = color * (light_at(shader, surface, x, y) * 0.6F + 0.4F)};
}

static PixelShade shade_wireframe(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const Ramp ramp = kiln_ramp(&surface->slopes, (const Float4[]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    const Float4 weights = kiln_ramp_at(&ramp, x, y);
    const Float4 steepness = ramp.across * ramp.across + ramp.down * ramp.down;
    float pixels = 1; // to the nearest edge
    for (size_t c = 0; c < 3; c++) {
        const float distance = weights[c] / (sqrtf(steepness[c]) * ((const PictureShader *)shader)->samples_per_pixel);
        pixels = KILN_MIN(distance, pixels);
    }
    return (PixelShade){.color = (light_at(shader, surface, x, y) * 0.6F + 0.2F) * (0.04F + 0.96F * pixels * pixels)};
}

static void write_picture(const Shader *shader, size_t pixel, PixelShade sum) {
    const PictureShader *picture = (const PictureShader *)shader;
    const uint8_t *back = picture->background;
    if (sum.color[3] == 0) {
        memcpy(picture->rgba + pixel * 4, back, 4);
        return;
    }
    const Transfer *transfer = &shader->transfer;
    const Float4 behind = {transfer->light[back[0]], transfer->light[back[1]], transfer->light[back[2]], 1};
    const float seen = transfer->unit[back[3]] * KILN_MAX(1 - sum.color[3], 0);
    kiln_shade_store(transfer, sum.color + behind * seen, picture->rgba + pixel * 4);
}

static Float4 from_camera(const Camera *camera, float right, float up, float back) {
    return kiln_float4_unit(kiln_float4(camera->right) * right + kiln_float4(camera->up) * up -
                            kiln_float4(camera->forward) * back);
}

bool kiln_render_picture(Pool *pool, Model model, const Shot *shot, Look look, const uint8_t background[4],
                         uint8_t *rgba) {
    static PixelShade (*const LOOKS[])(const Shader *, const FacetSurface *, float, float) = {
        [LOOK_LIT] = shade_lit,           [LOOK_COLORS] = shade_colors,       [LOOK_NORMALS] = shade_normals,
        [LOOK_LIGHTMAP] = shade_lightmap, [LOOK_WIREFRAME] = shade_wireframe,
    };
    PictureShader shader = {
        .base = {.shade = LOOKS[look],
                 .write = write_picture,
                 .opacity = look == LOOK_WIREFRAME ? OPACITY_IGNORED : OPACITY_BLENDED},
        .key = from_camera(&shot->camera, -0.35F, 0.65F, 0.67F),
        .fill = from_camera(&shot->camera, 0.85F, 0, 0.5F),
        .samples_per_pixel = (float)KILN_MAX(shot->supersampling, 1),
        .background = background,
    };
    shader.rgba = rgba;
    return kiln_shade(pool, model, shot, &shader.base);
}
