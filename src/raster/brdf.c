// The BRDF of the glTF 2.0 specification's appendix B, with the layers of KHR_materials_specular, _iridescence, _sheen,
// _clearcoat and _transmission. The environment's part is the split sum of Karis, "Real Shading in Unreal Engine 4"
// (2013). Light that bounces between microfacets follows Fdez-Aguera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-based Lighting" (2019), and for a directional light Turquin, "Practical Multiple Scattering
// Compensation for Microfacet Models" (2019).
#include "raster/brdf.h"

#include "base/elementary.h"
#include "raster/brdf_tables.h"
#include "raster/fresnel.h"

#define PI ((float)M_PI)
// A perfect mirror would show no directional light at all.
#define MIN_ROUGHNESS 0.045F
#define MIN_SHEEN_ROUGHNESS 0.07F
// A normal map can turn a visible point away from the viewer.
#define MIN_COSINE 1e-3F
#define CLEARCOAT_REFLECTANCE 0.04F
#define MAX_CLEAR_SLOPE 0.2F

#define MIX(from, to, fraction) ((from) + ((to) - (from)) * (fraction))

static float cosine_of(Float4 a, Float4 b) {
    const float cosine = kiln_float4_dot(a, b);
    return KILN_MIN(KILN_MAX(cosine, MIN_COSINE), 1);
}

// Between two rows or columns of a table.
typedef struct Step {
    uint32_t index;
    float fraction;
} Step;

static Step step_at(float value) {
    const float at = KILN_MIN(KILN_MAX(value, 0), 1) * KILN_BRDF_STEPS;
    const uint32_t index = KILN_MIN((uint32_t)at, KILN_BRDF_STEPS - 1);
    return (Step){index, at - (float)index};
}

static float look_up(const float table[][KILN_BRDF_STEPS + 1], Step row, Step column) {
    const float *upper = &table[row.index][column.index];
    const float *lower = &table[row.index + 1][column.index];
    const float from = MIX(upper[0], upper[1], column.fraction);
    return MIX(from, MIX(lower[0], lower[1], column.fraction), row.fraction);
}

// The Trowbridge-Reitz distribution, times height-correlated Smith visibility, times the light's cosine.
static float ggx(float roughness, Float4 normal, Float4 view, Float4 light, Float4 half) {
    const float to_light = kiln_float4_dot(normal, light);
    if (!(to_light > 0)) {
        return 0;
    }
    const float alpha = KILN_MAX(roughness, MIN_ROUGHNESS) * KILN_MAX(roughness, MIN_ROUGHNESS);
    const float alpha2 = alpha * alpha;
    const float to_view = cosine_of(normal, view);
    const float to_half = cosine_of(normal, half);
    const float spread = 1 - to_half * to_half + alpha2 * to_half * to_half;
    const float masking =
        to_light * sqrtf(MIX(to_view * to_view, 1, alpha2)) + to_view * sqrtf(MIX(to_light * to_light, 1, alpha2));
    return alpha2 * to_light / (2 * PI * spread * spread * masking);
}

// The Charlie distribution with Ashikhmin's visibility, times the light's cosine.
static float charlie(float roughness, float to_view, float to_light, float to_half) {
    const float sharpness = 1 / (KILN_MAX(roughness, MIN_SHEEN_ROUGHNESS) * KILN_MAX(roughness, MIN_SHEEN_ROUGHNESS));
    const float distribution = (2 + sharpness) * kiln_power(1 - to_half * to_half, sharpness / 2) / (2 * PI);
    return distribution * to_light / (4 * (to_light + to_view - to_light * to_view));
}

// A rough lobe leans from the mirror's direction towards the normal: Lagarde and de Rousiers, "Moving Frostbite to
// Physically Based Rendering" (2014).
static Lobe lobe_of(Float4 albedo, float roughness, Float4 normal, Float4 view) {
    const Float4 mirrored = normal * (2 * kiln_float4_dot(normal, view)) - view;
    const float alpha = KILN_MIN(roughness * roughness, 1);
    return (Lobe){albedo, kiln_float4_unit(MIX(normal, mirrored, (1 - alpha) * (sqrtf(1 - alpha) + alpha))), roughness};
}

// What leaves after more than one bounce, where `single` leaves after the first and `missed` hits another microfacet.
static Float4 later_bounces(Float4 reflectance, Float4 single, float missed) {
    const Float4 mean_fresnel = (reflectance * 20 + 1) / 21;
    return single * mean_fresnel * missed / (1 - mean_fresnel * missed);
}

static void scale_layers(Brdf *brdf, float fraction) {
    brdf->diffuse_albedo *= fraction;
    brdf->specular.albedo *= fraction;
    brdf->transmittance *= fraction;
}

static void add_sheen(Brdf *brdf, Step column) {
    const MaterialPoint *point = brdf->point;
    const Float4 albedo = point->sheen * look_up(SHEEN_ALBEDO, step_at(point->sheen_roughness), column);
    brdf->under_sheen = 1 - kiln_float4_largest(albedo);
    scale_layers(brdf, brdf->under_sheen);
    brdf->diffuse_albedo += albedo;
}

static void add_clearcoat(Brdf *brdf) {
    const MaterialPoint *point = brdf->point;
    const float to_view = cosine_of(point->clearcoat_normal, brdf->view);
    const Step row = step_at(point->clearcoat_roughness);
    const Step column = step_at(sqrtf(to_view));
    const float fresnel = point->clearcoat * MIX(CLEARCOAT_REFLECTANCE, 1, kiln_schlick_weight(to_view));
    const float albedo = fresnel * (look_up(GGX_SCALE, row, column) + look_up(GGX_BIAS, row, column));
    brdf->under_clearcoat = 1 - fresnel;
    scale_layers(brdf, brdf->under_clearcoat);
    brdf->emission *= brdf->under_clearcoat;
    brdf->clearcoat = lobe_of((Float4){0} + albedo, point->clearcoat_roughness, point->clearcoat_normal, brdf->view);
}

// The fraction of the microfacets that tilt too far for a shape behind them to be made out.
static float frosted_fraction(float roughness) {
    const float alpha2 = roughness * roughness * roughness * roughness;
    return alpha2 / (alpha2 + MAX_CLEAR_SLOPE * MAX_CLEAR_SLOPE);
}

Brdf kiln_brdf(const MaterialPoint *point, Float4 view) {
    Brdf brdf = {.point = point, .view = view, .emission = point->emission, .under_clearcoat = 1, .under_sheen = 1};
    const float to_view = cosine_of(point->normal, view);
    const float film = point->iridescence;
    if (film > 0) {
        brdf.dielectric_film = kiln_thin_film_reflectance(point->film, point->specular, to_view);
        brdf.metal_film = kiln_thin_film_reflectance(point->film, point->color, to_view);
    }
    const Step row = step_at(point->roughness);
    const Step column = step_at(sqrtf(to_view));
    const float scale = look_up(GGX_SCALE, row, column);
    const float bias = look_up(GGX_BIAS, row, column);
    const float missed = 1 - scale - bias;
    const Float4 dielectric =
        MIX(point->specular * scale + point->grazing_specular * bias, brdf.dielectric_film * (scale + bias), film);
    const Float4 metal = MIX(point->color * scale + bias, brdf.metal_film * (scale + bias), film);
    const Float4 dielectric_later = later_bounces(point->specular, dielectric, missed);
    const Float4 metal_later = later_bounces(point->color, metal, missed);
    const Float4 entering =
        point->color * ((1 - point->metallic) * (1 - kiln_float4_largest(dielectric + dielectric_later)));
    brdf.diffuse_albedo = entering * (1 - point->transmission) + MIX(dielectric_later, metal_later, point->metallic);
    brdf.specular = lobe_of(MIX(dielectric, metal, point->metallic), point->roughness, point->normal, view);
    brdf.transmittance = entering * point->transmission * point->attenuation;
    brdf.frosted = frosted_fraction(point->roughness);
    brdf.multiple_scattering = 1 + MIX(point->specular, point->color, point->metallic) * (missed / (1 - missed));
    if (kiln_float4_largest(point->sheen) > 0) {
        add_sheen(&brdf, column);
    }
    if (point->clearcoat > 0) {
        add_clearcoat(&brdf);
    }
    return brdf;
}

// All but the clear coat.
static Float4 reflect_base(const Brdf *brdf, Float4 light, Float4 half) {
    const MaterialPoint *point = brdf->point;
    const float to_light = kiln_float4_dot(point->normal, light);
    if (!(to_light > 0)) {
        return (Float4){0};
    }
    const float weight = kiln_schlick_weight(cosine_of(brdf->view, half));
    const Float4 dielectric =
        MIX(MIX(point->specular, point->grazing_specular, weight), brdf->dielectric_film, point->iridescence);
    const Float4 metal = MIX(MIX(point->color, 1, weight), brdf->metal_film, point->iridescence);
    const Float4 fresnel = MIX(dielectric, metal, point->metallic);
    const float diffuse = (1 - point->metallic) * (1 - point->transmission) * (1 - kiln_float4_largest(dielectric));
    const Float4 base =
        point->color * (diffuse * to_light / PI) +
        fresnel * brdf->multiple_scattering * ggx(point->roughness, point->normal, brdf->view, light, half);
    if (!(kiln_float4_largest(point->sheen) > 0)) {
        return base;
    }
    return base * brdf->under_sheen + point->sheen * charlie(point->sheen_roughness,
                                                             cosine_of(point->normal, brdf->view), to_light,
                                                             cosine_of(point->normal, half));
}

Float4 kiln_brdf_reflect(const Brdf *brdf, Float4 light) {
    const MaterialPoint *point = brdf->point;
    const Float4 half = kiln_float4_unit(light + brdf->view);
    const Float4 base = reflect_base(brdf, light, half);
    if (!(point->clearcoat > 0)) {
        return base;
    }
    const float coat = ggx(point->clearcoat_roughness, point->clearcoat_normal, brdf->view, light, half);
    return MIX(coat, base, brdf->under_clearcoat);
}

void kiln_brdf_band_gains(float roughness, float gains[KILN_LIGHT_BANDS]) {
    const Step row = step_at(roughness);
    for (size_t band = 0; band < KILN_LIGHT_BANDS; band++) {
        gains[band] = MIX(GGX_BANDS[row.index][band], GGX_BANDS[row.index + 1][band], row.fraction);
    }
}

Float4 kiln_attenuation(Float4 color, float depth) {
    return (Float4){kiln_power(color[0], depth), kiln_power(color[1], depth), kiln_power(color[2], depth)};
}
