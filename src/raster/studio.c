// Each term of the environment is a polynomial in the cosine to an axis. Blurring such a term only scales its Legendre
// coefficients, as in Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps" (2001),
// so no map has to be prefiltered.
#include "raster/studio.h"

#define AMBIENT 0.26F
#define SKY 0.16F
#define KEY_BOX 0.9F
#define FILL_BOX 0.5F

static const float LUX[KILN_STUDIO_LIGHTS] = {1.4F, 0.4F};

// The sky is (35c - 35c^3 + 21c^5 - 5c^7) / 16, a soft step at the horizon, and a soft box is ((1 + c) / 2)^8.
#define BAND(sky, box)                                                                                                 \
    { SKY *(sky), KEY_BOX *(box), FILL_BOX *(box), 0 }
static const Float4 BANDS[KILN_LIGHT_BANDS] = {
    BAND(0, 1.0F / 9),     BAND(4.0F / 3, 4.0F / 15),   BAND(0, 28.0F / 99), BAND(-14.0F / 33, 98.0F / 495),
    BAND(0, 14.0F / 143),  BAND(4.0F / 39, 4.0F / 117), BAND(0, 4.0F / 495), BAND(-5.0F / 429, 1.0F / 858),
    BAND(0, 1.0F / 12870),
};

static Float4 from_camera(const Camera *camera, float right, float up, float back) {
    return kiln_float4_unit(kiln_float4(camera->right) * right + kiln_float4(camera->up) * up -
                            kiln_float4(camera->forward) * back);
}

Studio kiln_studio(const Camera *camera) {
    Studio studio = {.view = from_camera(camera, 0, 0, 1),
                     .lights = {from_camera(camera, -0.35F, 0.65F, 0.67F), from_camera(camera, 0.85F, 0, 0.5F)}};
    const Float4 up = kiln_float4(camera->up);
    for (size_t axis = 0; axis < 3; axis++) {
        studio.axes[axis] = (Float4){up[axis], studio.lights[0][axis], studio.lights[1][axis]};
    }
    return studio;
}

// The environment is grey, so one number is its radiance.
static float environment(const Studio *studio, Float4 direction, float roughness) {
    float gains[KILN_LIGHT_BANDS];
    kiln_brdf_band_gains(roughness, gains);
    const Float4 cosines =
        studio->axes[0] * direction[0] + studio->axes[1] * direction[1] + studio->axes[2] * direction[2];
    Float4 previous = {1, 1, 1, 1};
    Float4 legendre = cosines;
    Float4 sum = BANDS[0];
#pragma GCC unroll 8
    for (uint32_t band = 1; band < KILN_LIGHT_BANDS; band++) {
        sum += BANDS[band] * gains[band] * legendre;
        const float ratio = (float)band / (float)(band + 1);
        const Float4 next = cosines * (1 + ratio) * legendre - previous * ratio;
        previous = legendre;
        legendre = next;
    }
    return AMBIENT + sum[0] + sum[1] + sum[2];
}

static Float4 reflection(const Studio *studio, const Lobe *lobe) {
    return lobe->albedo * environment(studio, lobe->direction, lobe->roughness);
}

Float4 kiln_studio_radiance(const Studio *studio, const Brdf *brdf) {
    const MaterialPoint *point = brdf->point;
    Float4 indirect =
        brdf->diffuse_albedo * environment(studio, point->normal, 1) + reflection(studio, &brdf->specular);
    if (point->clearcoat > 0) {
        indirect += reflection(studio, &brdf->clearcoat);
    }
    Float4 radiance = brdf->emission + indirect * point->occlusion;
    for (size_t light = 0; light < KILN_STUDIO_LIGHTS; light++) {
        radiance += kiln_brdf_reflect(brdf, studio->lights[light]) * LUX[light];
    }
    return radiance;
}

// The Khronos PBR Neutral tone mapper, from its specification.
Float4 kiln_tone_map(Float4 radiance) {
    const float reflectance = 0.04F;
    const float start = 0.8F - reflectance;
    const float desaturation = 0.15F;
    // An emissive strength can be as large as a float, and the curve has long been flat by here.
    const Float4 bounded = kiln_float4_min(kiln_float4_max(radiance, (Float4){0}), (Float4){0} + 1e6F);
    const float least = kiln_float4_least(bounded);
    const Float4 color = bounded - (least <= 2 * reflectance ? least - least * least / (4 * reflectance) : reflectance);
    const float peak = kiln_float4_largest(color);
    if (peak <= start) {
        return color;
    }
    const float new_peak = 1 - (1 - start) * (1 - start) / (peak + 1 - 2 * start);
    const float kept = 1 / (desaturation * (peak - new_peak) + 1);
    return color * (new_peak / peak * kept) + new_peak * (1 - kept);
}
