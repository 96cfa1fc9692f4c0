#include "bake/impostor/probes.h"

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

bool kiln_probes_render(const Work *work, Model model, const Finish *finish, Arena *arena, ViewProbes *probes) {
    *probes = (ViewProbes){.lighting = kiln_lighting(finish)};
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
