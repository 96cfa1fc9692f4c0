#include "ray/occluders_scene.h"

#include <float.h>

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
    const float opacity = kiln_stencil_opacity(
        pane->stencil, pane->uv[0][0] + hit->u * pane->uv[1][0] + hit->v * pane->uv[2][0],
        pane->uv[0][1] + hit->u * pane->uv[1][1] + hit->v * pane->uv[2][1], KILN_MIN(footprint, pane->max_footprint));
    return pane->glazing ? kiln_glazing_opacity(pane->glazing, pane->vertices, hit->u, hit->v, opacity) : opacity;
}

void kiln_filter_light(const struct RTCFilterFunctionNArguments *arguments) {
    static const float MIN_LIGHT = 1.0F / 128;
    Beam *beam = (Beam *)arguments->context;
    beam->light *= 1 - opacity_at(arguments);
    arguments->valid[0] = beam->light < MIN_LIGHT ? -1 : 0;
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

static bool is_back_hit(const Occluders *occluders, const struct RTCRayHit *found) {
    if (found->hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        return false;
    }
    Vec3 normal = {found->hit.Ng_x, found->hit.Ng_y, found->hit.Ng_z};
    if (found->hit.instID[0] != RTC_INVALID_GEOMETRY_ID) {
        const Matrix turn = kiln_normal_matrix(occluders->transforms[found->hit.instID[0]]);
        normal = kiln_transform_direction(&turn, normal);
    }
    return kiln_dot(normal, (Vec3){found->ray.dir_x, found->ray.dir_y, found->ray.dir_z}) > 0;
}

float kiln_occluders_depth(const Occluders *occluders, const Fan *fan) {
    const struct RTCRayHit found = first_hit(occluders, fan, 0);
    return is_back_hit(occluders, &found) ? found.ray.tfar : 0;
}

typedef enum Course {
    COURSE_FREE,    // meets nothing
    COURSE_LEAVING, // leaves something that it did not enter
    COURSE_BLOCKED,
} Course;

static Course follow(const Occluders *occluders, Fan fan, uint32_t index, uint32_t max_crossings) {
    uint32_t entered = 0;
    for (uint32_t crossing = 0; crossing < max_crossings; crossing++) {
        const struct RTCRayHit found = first_hit(occluders, &fan, index);
        if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
            return crossing ? COURSE_BLOCKED : COURSE_FREE;
        }
        if (!is_back_hit(occluders, &found)) {
            entered++;
        } else if (entered > 0) {
            entered--;
        } else {
            return COURSE_LEAVING;
        }
        fan.near = found.ray.tfar * 1.0001F + FLT_MIN;
    }
    return COURSE_BLOCKED;
}

bool kiln_occluders_enclose(const Occluders *occluders, const Fan *fan, uint32_t max_overlaps) {
    static const float MIN_LEVEL_Y = -0.05F;
    uint32_t leaving = 0;
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < fan->count && leaving <= fan->count / 2; i++) {
        const Course course = follow(occluders, *fan, i, 1 + 2 * max_overlaps);
        if (course == COURSE_LEAVING) {
            leaving++;
        } else if (fan->directions[i][1] >= MIN_LEVEL_Y) {
            blocked++;
            if (course == COURSE_FREE || blocked > leaving + (max_overlaps > 0)) {
                return false;
            }
        }
    }
    return leaving > blocked;
}
