// The shaders of pictures that people look at.
#include "raster/material_point.h"
#include "raster/shade.h"
#include "raster/studio.h"

#include <string.h>

enum {
    CHECKER_CELLS = 32
};

// What glass is taken to have behind it where the background is transparent.
#define UNSEEN_GREY 0.5F

typedef struct PictureShader {
    Shader base;
    Studio studio;
    float samples_per_pixel;
    const uint8_t *background;
    uint8_t *rgba;
} PictureShader;

// Shows the shape in views that have no material: a warm key light, a cool fill, and a sky brighter than the ground.
static Float4 light_at(const Shader *shader, const FacetSurface *surface, float x, float y) {
    const PictureShader *picture = (const PictureShader *)shader;
    const Float4 normal = kiln_surface_normal(surface, &shader->transfer, x, y);
    const float key = kiln_float4_dot(normal, picture->studio.lights[0]);
    const float fill = kiln_float4_dot(normal, picture->studio.lights[1]);
    return (Float4){0.72F, 0.70F, 0.66F} * KILN_MAX(key, 0) + (Float4){0.16F, 0.18F, 0.22F} * KILN_MAX(fill, 0) +
           (0.24F + 0.1F * normal[1]);
}

static Float4 background_of(const Shader *shader) {
    const uint8_t *back = ((const PictureShader *)shader)->background;
    const float *light = shader->transfer.light;
    return (Float4){light[back[0]], light[back[1]], light[back[2]], 1};
}

// The background over what is yet to be put behind the picture.
static Float4 backdrop_of(const Shader *shader) {
    const float alpha = shader->transfer.unit[((const PictureShader *)shader)->background[3]];
    return background_of(shader) * alpha + UNSEEN_GREY * (1 - alpha);
}

static PixelShade shade_lit(const Shader *shader, const FacetSurface *surface, float x, float y) {
    if (!surface->geometry->material->reflectance) {
        return (PixelShade){.color = kiln_surface_albedo(surface, &shader->transfer, x, y)};
    }
    const Studio *studio = &((const PictureShader *)shader)->studio;
    const MaterialPoint point = kiln_material_point(surface, &shader->transfer, x, y);
    const Brdf brdf = kiln_brdf(&point, studio->view);
    // Nothing is blurred. The light that rough glass scatters stands for the background, which a wide blur tends to.
    const Float4 scattered = brdf.transmittance * brdf.frosted;
    return (PixelShade){kiln_tone_map(kiln_studio_radiance(studio, &brdf)) + scattered * backdrop_of(shader),
                        brdf.transmittance - scattered};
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

// What a pixel's surfaces let through of a background, times its alpha. One alpha cannot tint what will be put behind
// the picture, so it stands for the darkest channel, and the others add their excess as if that were grey.
static Float4 with_transmitted(PixelShade sum, Float4 behind, float behind_alpha) {
    const float least = kiln_float4_least(sum.extra);
    Float4 color =
        sum.color + sum.extra * behind * behind_alpha + (sum.extra - least) * (UNSEEN_GREY * (1 - behind_alpha));
    const float alpha = sum.color[3] - least * (1 - behind_alpha);
    // A highlight on clear glass must not fade with the glass.
    color[3] = KILN_MAX(alpha, KILN_MIN(kiln_float4_largest(color), sum.color[3]));
    return color;
}

static void write_picture(const Shader *shader, size_t pixel, PixelShade sum) {
    const PictureShader *picture = (const PictureShader *)shader;
    const uint8_t *back = picture->background;
    if (sum.color[3] == 0) {
        memcpy(picture->rgba + pixel * 4, back, 4);
        return;
    }
    const Transfer *transfer = &shader->transfer;
    const Float4 behind = background_of(shader);
    const float seen = transfer->unit[back[3]] * KILN_MAX(1 - sum.color[3], 0);
    const Float4 color =
        kiln_float4_largest(sum.extra) > 0 ? with_transmitted(sum, behind, transfer->unit[back[3]]) : sum.color;
    kiln_shade_store(transfer, color + behind * seen, picture->rgba + pixel * 4);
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
                 .opacity = look == LOOK_WIREFRAME ? OPACITY_IGNORED
                            : look == LOOK_LIT     ? OPACITY_TRANSMITTED
                                                   : OPACITY_BLENDED},
        .studio = kiln_studio(&shot->camera),
        .samples_per_pixel = (float)KILN_MAX(shot->supersampling, 1),
        .background = background,
    };
    shader.rgba = rgba;
    return kiln_shade(pool, model, shot, &shader.base);
}
