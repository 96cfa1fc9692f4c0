#include "trace/occluders_scene.h"

typedef struct Beam {
    RayContext context; // first, since it is what a filter is given
    float spread;
    float light;
} Beam;

static float opacity_at(const struct RTCFilterFunctionNArguments *arguments) {
    const struct RTCHit *hit = (const struct RTCHit *)arguments->hit;
    const Pane *pane = (const Pane *)arguments->geometryUserPtr + hit->primID;
    const float distance = ((const struct RTCRay *)arguments->ray)->tfar;
    const float footprint = distance * ((const Beam *)arguments->context)->spread * pane->texel_density;
    return kiln_stencil_opacity(pane->stencil, pane->uv[0][0] + hit->u * pane->uv[1][0] + hit->v * pane->uv[2][0],
                                pane->uv[0][1] + hit->u * pane->uv[1][1] + hit->v * pane->uv[2][1],
                                KILN_MIN(footprint, pane->most_footprint));
}

void kiln_filter_light(const struct RTCFilterFunctionNArguments *arguments) {
    static const float LEAST_LIGHT = 1.0F / 128;
    Beam *beam = (Beam *)arguments->context;
    beam->light *= 1 - opacity_at(arguments);
    arguments->valid[0] = beam->light < LEAST_LIGHT ? -1 : 0;
}

void kiln_filter_hit(const struct RTCFilterFunctionNArguments *arguments) {
    arguments->valid[0] = opacity_at(arguments) >= 0.5F ? -1 : 0;
}

static struct RTCRay ray_of(const Fan *fan, uint32_t index) {
    const float *direction = fan->directions[index];
    return (struct RTCRay){fan->start[0], fan->start[1], fan->start[2],    fan->near,         direction[0],
                           direction[1],  direction[2],  .tfar = fan->far, .mask = UINT32_MAX};
}

float kiln_occluders_light(const Occluders *occluders, const Fan *fan) {
    Beam beam = {.spread = fan->spread};
    kiln_ray_context_init(&beam.context);
    float sum = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        struct RTCRay ray = ray_of(fan, i);
        beam.light = 1;
        kiln_embree_occluded(occluders->tracer, occluders->scene, &beam.context, &ray);
        sum += ray.tfar < 0 ? 0 : beam.light;
    }
    return sum;
}

// Reads single texels, as a blurred leaf has no distance.
static struct RTCRayHit first_hit(const Occluders *occluders, const Fan *fan, uint32_t index) {
    Beam beam = {.spread = 0};
    kiln_ray_context_init(&beam.context);
    struct RTCRayHit found = {ray_of(fan, index),
                              {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    kiln_embree_intersect(occluders->tracer, occluders->scene, &beam.context, &found);
    return found;
}

float kiln_occluders_closeness(const Occluders *occluders, const Fan *fan) {
    float sum = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        sum += 1 - first_hit(occluders, fan, i).ray.tfar / fan->far;
    }
    return sum;
}

float kiln_occluders_depth(const Occluders *occluders, const Fan *fan) {
    const struct RTCRayHit found = first_hit(occluders, fan, 0);
    if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        return 0;
    }
    Vec3 normal = {found.hit.Ng_x, found.hit.Ng_y, found.hit.Ng_z};
    if (found.hit.instID[0] != RTC_INVALID_GEOMETRY_ID) {
        const Matrix turn = kiln_normal_matrix(occluders->transforms[found.hit.instID[0]]);
        normal = kiln_transform_direction(&turn, normal);
    }
    return kiln_dot(normal, kiln_vec3_load(fan->directions[0])) > 0 ? found.ray.tfar : 0;
}
