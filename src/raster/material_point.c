// Multiplies each factor by the channel that glTF and its extensions give it.
#include "raster/material_point.h"

#include <assert.h>

typedef struct Sampling {
    const FacetSurface *surface;
    const Transfer *transfer;
    float x, y;
} Sampling;

static bool has_map(const Geometry *geometry, MaterialMap map) {
    return geometry->map_uvs && geometry->map_uvs[map];
}

static Float4 sample_map(const Sampling *at, MaterialMap map) {
    const FacetSurface *surface = at->surface;
    const SampledTexture *texture = &surface->geometry->material->reflectance->maps[map];
    const Ramp uvs = kiln_ramp_of(&surface->slopes, surface->geometry->map_uvs[map], 2, surface->vertices);
    const Float4 uv = kiln_ramp_at(&uvs, at->x, at->y);
    const float *decode = kiln_map_kind(map) == TEXEL_COLOR ? at->transfer->light : at->transfer->unit;
    return kiln_sampled_texture_sample(texture, decode, uv[0], uv[1], kiln_ramp_level(&uvs, texture, surface->spacing));
}

// White without a map.
static inline Float4 texel_of(const Sampling *at, MaterialMap map) {
    return has_map(at->surface->geometry, map) ? sample_map(at, map) : (Float4){1, 1, 1, 1};
}

static Float4 load_color(const float rgb[3]) {
    return (Float4){rgb[0], rgb[1], rgb[2]};
}

// A highlight that is narrower than a pixel would sparkle, so the normal's change over the pixel counts as roughness:
// Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing" (2019).
static float widened(float roughness, const FacetSurface *surface) {
    const Ramp *normal = &surface->normal;
    const float change = kiln_float4_dot(normal->across, normal->across) + kiln_float4_dot(normal->down, normal->down);
    const float kernel = KILN_MIN(change * surface->spacing * surface->spacing / (float)M_PI, 0.18F);
    const float alpha = roughness * roughness;
    return sqrtf(sqrtf(KILN_MIN(alpha * alpha + kernel, 1)));
}

static void sample_base(const Sampling *at, const Reflectance *own, MaterialPoint *point) {
    const Float4 core = texel_of(at, MAP_METALLIC_ROUGHNESS);
    const Float4 glossy = texel_of(at, MAP_SPECULAR_GLOSSINESS);
    const Float4 specular = load_color(own->specular_color) * glossy * texel_of(at, MAP_SPECULAR_COLOR);
    point->metallic = own->metallic * core[2];
    point->roughness = widened(
        own->is_specular_glossiness ? 1 - (1 - own->roughness) * glossy[3] : own->roughness * core[1], at->surface);
    point->grazing_specular = own->specular * texel_of(at, MAP_SPECULAR)[3];
    point->specular = kiln_float4_saturate(specular) * point->grazing_specular;
}

static void sample_clearcoat(const Sampling *at, const Reflectance *own, MaterialPoint *point) {
    const FacetSurface *surface = at->surface;
    point->clearcoat = own->clearcoat * texel_of(at, MAP_CLEARCOAT)[0];
    point->clearcoat_roughness = widened(own->clearcoat_roughness * texel_of(at, MAP_CLEARCOAT_ROUGHNESS)[1], surface);
    point->clearcoat_normal = has_map(surface->geometry, MAP_CLEARCOAT_NORMAL)
                                  ? kiln_surface_mapped_normal(
                                        surface, surface->geometry->map_uvs[MAP_CLEARCOAT_NORMAL],
                                        sample_map(at, MAP_CLEARCOAT_NORMAL), own->clearcoat_normal_scale, at->x, at->y)
                                  : kiln_surface_smooth_normal(surface, at->x, at->y);
}

static void sample_film(const Sampling *at, const Reflectance *own, MaterialPoint *point) {
    const float fraction = texel_of(at, MAP_FILM_THICKNESS)[1];
    const float thickness = own->film_thickness[0] * (1 - fraction) + own->film_thickness[1] * fraction;
    point->film = (ThinFilm){own->film_ior, KILN_MAX(thickness, 0)};
    point->iridescence = thickness > 0 ? own->iridescence * texel_of(at, MAP_IRIDESCENCE)[0] : 0;
}

static void sample_transmission(const Sampling *at, const Reflectance *own, MaterialPoint *point) {
    point->transmission = own->transmission * texel_of(at, MAP_TRANSMISSION)[0];
    point->attenuation = (Float4){1, 1, 1};
    if (own->optical_depth > 0) {
        // The thickness is in the mesh's units, and the attenuation distance in the world's.
        const double scale = kiln_matrix_largest_scale(at->surface->transform);
        const double depth = own->optical_depth * scale * texel_of(at, MAP_THICKNESS)[1];
        point->attenuation = kiln_attenuation(load_color(own->attenuation_color), (float)KILN_MIN(depth, 1e9));
    }
}

MaterialPoint kiln_material_point(const FacetSurface *surface, const Transfer *transfer, float x, float y) {
    const Reflectance *own = surface->geometry->material->reflectance;
    assert(own);
    const Sampling at = {surface, transfer, x, y};
    // Vertex colours can lie outside the range of a reflectance.
    MaterialPoint point = {.color = kiln_float4_saturate(kiln_surface_albedo(surface, transfer, x, y)),
                           .normal = kiln_surface_normal(surface, transfer, x, y),
                           .emission = load_color(own->emission) * texel_of(&at, MAP_EMISSION),
                           .occlusion = 1 + own->occlusion_strength * (texel_of(&at, MAP_OCCLUSION)[0] - 1),
                           .sheen = load_color(own->sheen) * texel_of(&at, MAP_SHEEN),
                           .sheen_roughness = own->sheen_roughness * texel_of(&at, MAP_SHEEN_ROUGHNESS)[3]};
    sample_base(&at, own, &point);
    if (own->clearcoat > 0) {
        sample_clearcoat(&at, own, &point);
    }
    if (own->iridescence > 0) {
        sample_film(&at, own, &point);
    }
    if (own->transmission > 0) {
        sample_transmission(&at, own, &point);
    }
    return point;
}
