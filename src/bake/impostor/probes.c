// The BRDF is the metallic-roughness model of the glTF 2.0 specification, appendix B.
#include "bake/impostor/probes.h"

// Facing the sun, a white surface reflects 1. The sky gives a third of that, as on a hazy day.
static const float SKY = 1.0F / 3;
static const float SUN = 2.0F / 3;
static const float DIELECTRIC = 0.04F;
static const float MIN_ROUGHNESS = 0.2F; // a sharper highlight would be met by too few samples to measure

static Lighting lighting_of(const MeanMaterial *mean_material) {
    Lighting lighting = {.metallic = (float)mean_material->metallic,
                         .roughness = KILN_MAX((float)mean_material->roughness, MIN_ROUGHNESS),
                         .is_unlit = kiln_is_mostly_unlit(mean_material)};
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

// Schlick's fraction of the way from the reflectance head on to 1.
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

enum {
    SIDE = 128, // what a frame of the default size has shrunk to when it takes over
    PIXELS = SIDE * SIDE,
};

typedef struct Probing {
    const Work *work;
    Model model;
    ViewProbes *probes;
} Probing;

Camera kiln_probe_camera(uint32_t probe) {
    Vec3 towards_eye = kiln_horizon_direction((double)probe / KILN_PROBE_COUNT);
    towards_eye.y = 0.14 * (probe * 2 % 5);
    return kiln_camera_facing(kiln_normalize(towards_eye));
}

static void sum_up(const ViewProbes *probes, ViewProbe *probe) {
    const double pixel_area = probe->camera.width * probe->camera.height / PIXELS;
    const Float4 to_eye = kiln_probe_to_eye(probe);
    uint32_t count = 0;
    Float4 normals = {0};
    float opacities = 0;
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        const uint8_t *albedo = probe->layers.albedo + pixel * 4;
        if (albedo[3] < KILN_FAINTEST) {
            continue;
        }
        const Reflection reflection = kiln_reflect(&probes->lighting, count++, kiln_probe_normal(probe, pixel), to_eye);
        const float opacity = probes->transfer.unit[albedo[3]];
        const double area = pixel_area * opacity;
        probe->opaque_area += area;
        normals += kiln_probe_normal(probe, pixel) * opacity;
        opacities += opacity;
        for (size_t c = 0; c < 3; c++) {
            probe->shown[c] += area * kiln_shown(reflection, probes->transfer.light[albedo[c]]).value;
        }
    }
    probe->area = pixel_area * count;
    probe->mean_normal = count ? normals / opacities : normals;
    for (size_t c = 0; count && c < 3; c++) {
        probe->shown[c] /= probe->opaque_area;
    }
}

static bool render_probe(void *context, size_t index, Arena *results) {
    const Probing *probing = context;
    ViewProbe *probe = &probing->probes->items[index];
    *probe = (ViewProbe){.camera = kiln_probe_camera((uint32_t)index)};
    const Box bounds = kiln_camera_bounds(&probe->camera, probing->model);
    kiln_camera_frame(&probe->camera, &bounds);
    if (!(probe->camera.width * probe->camera.height > 0)) {
        return true;
    }
    probe->layers =
        (Layers){kiln_arena_alloc(results, PIXELS, 4), .normals = kiln_arena_alloc(results, PIXELS, 3 * sizeof(float)),
                 .picks_one = true, .blends_in_order = true};
    const Shot shot = {probe->camera, SIDE, SIDE, 1};
    if (results->failed || !kiln_render_layers(probing->work->pool, probing->model, &shot, &probe->layers)) {
        return false;
    }
    sum_up(probing->probes, probe);
    return true;
}

bool kiln_probes_render(const Work *work, Model model, const MeanMaterial *mean_material, Arena *arena,
                        ViewProbes *probes) {
    *probes = (ViewProbes){.lighting = lighting_of(mean_material)};
    kiln_transfer_init(&probes->transfer);
    Probing probing = {work, model, probes};
    if (!kiln_work_run(work, &(Jobs){KILN_PROBE_COUNT, render_probe, .context = &probing}, arena)) {
        return false;
    }
    for (uint32_t probe = 0; probe < KILN_PROBE_COUNT; probe++) {
        probes->mean_area += probes->items[probe].area / KILN_PROBE_COUNT;
    }
    return true;
}

uint32_t kiln_probe_pixel(const ViewProbe *probe, Vec3 point) {
    const Camera *camera = &probe->camera;
    const Vec3 offset = kiln_sub(point, camera->origin);
    const double x = (0.5 + kiln_dot(offset, camera->right) / camera->width) * SIDE;
    const double y = (0.5 - kiln_dot(offset, camera->up) / camera->height) * SIDE;
    if (!(probe->layers.albedo && x >= 0 && y >= 0 && x < SIDE && y < SIDE)) {
        return KILN_NONE;
    }
    const uint32_t pixel = (uint32_t)y * SIDE + (uint32_t)x;
    return probe->layers.albedo[(size_t)pixel * 4 + 3] >= KILN_FAINTEST ? pixel : KILN_NONE;
}
