// The BRDF is the metallic-roughness model of the glTF 2.0 specification, appendix B.
#include "bake/impostor/lighting.h"

// Facing the sun, a white surface reflects 1. The sky gives a third of that, as on a hazy day.
static const float SKY = 1.0F / 3;
static const float SUN = 2.0F / 3;
static const float DIELECTRIC = 0.04F;
static const float MIN_ROUGHNESS = 0.2F; // a sharper highlight would be met by too few samples to measure

Lighting kiln_lighting(const Finish *finish) {
    Lighting lighting = {.metallic = (float)finish->metallic,
                         .roughness = KILN_MAX((float)finish->roughness, MIN_ROUGHNESS),
                         .is_unlit = kiln_finish_is_unlit(finish)};
    for (uint32_t set = 0; set < KILN_SUN_SET_COUNT; set++) {
        for (uint32_t lane = 0; lane < 4; lane++) {
            const double height = ((lane + set) % 4 + 0.5) / 4;
            const Vec3 around = kiln_horizon_direction((lane + (double)set / KILN_SUN_SET_COUNT) / 4);
            lighting.sets[set].x[lane] = (float)(around.x * sqrt(1 - height * height));
            lighting.sets[set].y[lane] = (float)height;
            lighting.sets[set].z[lane] = (float)(around.z * sqrt(1 - height * height));
        }
    }
    return lighting;
}

static Float4 root(Float4 v) {
    return (Float4){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
}

static Float4 at_most(Float4 v, float limit) {
    for (size_t lane = 0; lane < 4; lane++) {
        v[lane] = KILN_MIN(v[lane], limit);
    }
    return v;
}

static Float4 saturate(Float4 v) {
    return -at_most(-at_most(v, 1), 0);
}

static Float4 cosines(const SunSet *suns, Float4 direction) {
    return suns->x * direction[0] + suns->y * direction[1] + suns->z * direction[2];
}

// Schlick's share of the way from the reflectance head on to 1.
static Float4 grazing(Float4 cosine) {
    const Float4 rest = 1 - cosine;
    return rest * rest * (rest * rest) * rest;
}

Reflection kiln_reflect(const Lighting *lighting, uint32_t set, Float4 normal, Float4 to_eye) {
    static const Float4 ONES = {1, 1, 1, 1};
    if (lighting->is_unlit) {
        return (Reflection){.tinted = ONES};
    }
    const SunSet *suns = &lighting->sets[set % KILN_SUN_SET_COUNT];
    const Float4 facing = ONES * kiln_float4_dot(normal, to_eye);
    const Float4 lit = cosines(suns, normal);
    const Float4 n_l = saturate(lit);
    const Float4 n_v = saturate(facing);
    const Float4 v_h = root(saturate((1 + cosines(suns, to_eye)) / 2)) + 1e-4F;
    const Float4 n_h = saturate((lit + facing) / (2 * v_h));

    const float alpha = lighting->roughness * lighting->roughness;
    const float alpha2 = alpha * alpha;
    const Float4 lobe = n_h * n_h * (alpha2 - 1) + 1;
    const Float4 masking =
        n_l * root(n_v * n_v * (1 - alpha2) + alpha2) + n_v * root(n_l * n_l * (1 - alpha2) + alpha2) + 1e-6F;
    const Float4 highlight = SUN * n_l * alpha2 / (2 * lobe * lobe * masking);

    // What a mirror would reflect, and the part of it that takes no colour from any material. The sky's terms follow
    // the trend of the integrated BRDF: roughness loses up to half of the light, and damps the rise at grazing angles.
    const float smooth = 1 - lighting->roughness;
    const Float4 mirrored = highlight + SKY * (1 + smooth) / 2;
    const Float4 white = highlight * grazing(v_h) + SKY * smooth * at_most(grazing(n_v), smooth * smooth);
    const float metal = lighting->metallic;
    return (Reflection){(1 - metal) * (SUN * n_l + SKY) + metal * (mirrored - white),
                        white + (1 - metal) * DIELECTRIC * (mirrored - white)};
}

// The square root stands in for sRGB.
Shown kiln_shown(Reflection reflection, float albedo) {
    const Float4 tinted = reflection.tinted * albedo;
    const Float4 value = root(saturate(tinted + reflection.plain));
    const Float4 slope = saturate(tinted) / (2 * value + 1e-6F);
    return (Shown){(value[0] + value[1] + value[2] + value[3]) / 4, (slope[0] + slope[1] + slope[2] + slope[3]) / 4};
}
