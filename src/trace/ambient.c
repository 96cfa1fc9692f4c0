#include "trace/ambient.h"

#include "base/hash.h"

enum {
    FAN_RAYS = 64,
    // Beyond this many placements the rays are shared out, as only their mean is kept.
    FULL_PLACEMENTS = 8,
};

// A probe in one placement, relative to the occluders' origin.
typedef struct Spot {
    Vec3 point;
    Vec3 normal;
    uint64_t hash;
} Spot;

typedef struct Sweep {
    Vec3 axis;
    uint32_t rays;
    float (*sum)(const Occluders *occluders, const Fan *fan);
} Sweep;

const float *kiln_spiral_turns(uint32_t count, Arena *arena) {
    static const double GOLDEN_COSINE = -0.73736887807831990;
    static const double GOLDEN_SINE = 0.67549029426152364;
    float *turns = KILN_ALLOC(arena, float, (size_t)count * 2);
    Vec3 turn = {1, 0, 0};
    for (size_t i = 0; turns && i < count; i++) {
        turns[i * 2] = (float)turn.x;
        turns[i * 2 + 1] = (float)turn.y;
        turn = (Vec3){turn.x * GOLDEN_COSINE - turn.y * GOLDEN_SINE, turn.x * GOLDEN_SINE + turn.y * GOLDEN_COSINE, 0};
    }
    return turns;
}

static double sweep_rays(const Ambience *ambience, Fan fan, uint64_t hash, Sweep sweep) {
    const float angle = (float)(hash >> 40) * (float)(2 * M_PI / (1 << 24));
    const float offset = ((float)(hash & 0xFFFF) + 0.5F) / 0x10000;
    const Vec3 side = kiln_perpendicular(sweep.axis);
    const Vec3 turned = kiln_add(kiln_scale(side, cosf(angle)), kiln_scale(kiln_cross(sweep.axis, side), sinf(angle)));
    float axes[3][3];
    kiln_vec3_store(axes[0], turned);
    kiln_vec3_store(axes[1], kiln_cross(sweep.axis, turned));
    kiln_vec3_store(axes[2], sweep.axis);
    float directions[FAN_RAYS][3];
    fan.directions = directions;
    const float step = 1 / (float)sweep.rays;
    double sum = 0;
    for (size_t first = 0; first < sweep.rays; first += FAN_RAYS) {
        fan.count = (uint32_t)KILN_MIN(sweep.rays - first, FAN_RAYS);
        for (size_t i = 0; i < fan.count; i++) {
            const float area = KILN_MIN(((float)(first + i) + offset) * step, 1);
            const float *turn = ambience->turns + (first + i) * 2;
            const float local[3] = {sqrtf(area) * turn[0], sqrtf(area) * turn[1], sqrtf(1 - area)};
            for (size_t c = 0; c < 3; c++) {
                directions[i][c] = local[0] * axes[0][c] + local[1] * axes[1][c] + local[2] * axes[2][c];
            }
        }
        sum += sweep.sum(ambience->occluders, &fan);
    }
    return sum / sweep.rays;
}

// By a grid over the asset, so that moving it changes nothing. The grid is shifted off the round numbers that
// modellers favour, where rounding would decide the cell.
static uint64_t hash_position(Vec3 point, double size, double span) {
    // Neighbours must not share a cell, even on a small thing in a large scene.
    double cell = size / 1024;
    for (int step = 0; step < 12 && cell > span / 4; step++) {
        cell /= 4;
    }
    const Vec3 cells = kiln_scale(point, 1 / cell);
    const double floors[3] = {floor(cells.x + 0.371), floor(cells.y + 0.371), floor(cells.z + 0.371)};
    return kiln_hash(floors, sizeof floors, 0);
}

// A vertex in a corner lies in the other surface's plane, which its rays would neither hit nor miss. So it moves into
// its own triangles, and a little askew for when those lie on both sides.
static Spot locate(const Ambience *ambience, const Probe *probe, const Matrix *transform, const Matrix *turn,
                   double scale) {
    static const Vec3 ASKEW = {0.057, 0.043, 0.071};
    const Vec3 point = kiln_transform_point(transform, kiln_vec3_load(probe->position));
    const Vec3 turned = kiln_normalize(kiln_transform_direction(turn, kiln_vec3_load(probe->normal)));
    const Vec3 normal = kiln_length(turned) > 0.5 ? turned : (Vec3){0, 1, 0};
    const double span = probe->span * scale;
    const double step = KILN_MIN(ambience->bias / 2, span / 4);
    const Vec3 inward =
        kiln_scale(kiln_transform_direction(transform, kiln_vec3_load(probe->inward)), span > 0 ? 1 / span : 0);
    const Vec3 aside = kiln_add(inward, ASKEW);
    const Vec3 along = kiln_sub(aside, kiln_scale(normal, kiln_dot(aside, normal)));
    return (Spot){kiln_add(point, kiln_scale(along, step)), normal,
                  hash_position(point, kiln_box_longest_side(&ambience->bounds), span)};
}

static Vec3 surface_above(const Ambience *ambience, Spot spot, double most_depth) {
    float direction[1][3];
    Fan fan = {.far = (float)most_depth, .directions = direction, .count = 1};
    kiln_vec3_store(direction[0], spot.normal);
    kiln_vec3_store(fan.start, kiln_add(spot.point, kiln_scale(spot.normal, ambience->bias)));
    const double depth = kiln_occluders_depth(ambience->occluders, &fan);
    return kiln_add(spot.point, kiln_scale(spot.normal, depth > 0 ? depth + ambience->bias : 0));
}

static uint32_t share_of(uint32_t rays, const Crowd *crowd) {
    return KILN_MIN(rays, (uint32_t)(((size_t)rays * FULL_PLACEMENTS + crowd->count - 1) / crowd->count));
}

static uint32_t cavity_rays(const Ambience *ambience, const Exposed *exposed) {
    return exposed->is_leaf || !(ambience->cavity_reach > 0) ? 0 : share_of(ambience->cavity_rays, exposed->crowd);
}

size_t kiln_ambient_ray_count(const Ambience *ambience, const Exposed *exposed) {
    return (size_t)(share_of(ambience->rays, exposed->crowd) + cavity_rays(ambience, exposed)) * exposed->crowd->count;
}

// A leaf is lit from both sides, so its rays start in its plane and skip what is nearest.
static Exposure expose(const Ambience *ambience, const Exposed *exposed, Spot spot) {
    Fan fan = {.near = exposed->is_leaf ? (float)ambience->bias : 0,
               .far = (float)ambience->distance,
               .spread = sqrtf((float)M_PI / (float)ambience->rays)};
    kiln_vec3_store(fan.start, kiln_add(spot.point, kiln_scale(spot.normal, exposed->is_leaf ? 0 : ambience->bias)));
    const Sweep sky = {ambience->from_sky ? (Vec3){0, 1, 0} : spot.normal, share_of(ambience->rays, exposed->crowd),
                       kiln_occluders_light};
    const Sweep cavity = {spot.normal, cavity_rays(ambience, exposed), kiln_occluders_closeness};
    const double light = sweep_rays(ambience, fan, spot.hash, sky);
    fan.far = (float)KILN_MIN(KILN_MAX(ambience->cavity_reach, 1e-30), 1e30);
    return (Exposure){(float)light, cavity.rays ? (float)(1 - sweep_rays(ambience, fan, ~spot.hash, cavity)) : 1};
}

void kiln_ambient_measure(const Ambience *ambience, const Exposed *exposed, const Probe *probes, uint32_t count,
                          Exposure *results) {
    const Vec3 origin = kiln_box_centre(&ambience->bounds);
    for (uint32_t m = 0; m < exposed->crowd->count; m++) {
        const Matrix transform = kiln_matrix_from(kiln_crowd_transform(exposed->crowd, m), origin);
        const Matrix turn = kiln_normal_matrix(&transform);
        const double scale = kiln_matrix_largest_scale(&transform);
        for (uint32_t p = 0; p < count; p++) {
            Spot spot = locate(ambience, &probes[p], &transform, &turn, scale);
            // Embree refuses rays from beyond this, and nothing could shade them there.
            const bool is_in_range = kiln_length(spot.point) + ambience->bias < 1e17;
            if (is_in_range && exposed->most_depth > 0) {
                spot.point = surface_above(ambience, spot, exposed->most_depth * scale);
            }
            const Exposure own = is_in_range ? expose(ambience, exposed, spot) : (Exposure){1, 1};
            const Exposure mean = m ? results[p] : own;
            const float weight = 1 / (float)(m + 1);
            results[p] =
                (Exposure){mean.sky + (own.sky - mean.sky) * weight, mean.cavity + (own.cavity - mean.cavity) * weight};
        }
    }
}
