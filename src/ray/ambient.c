// Ambient occlusion by ray casting. Directions are points of a spiral on the unit disc (Vogel, "A Better Way to
// Construct the Sunflower Head", 1979), lifted onto the hemisphere so that they are cosine-weighted.
#include "ray/ambient.h"

#include "base/float4.h"
#include "base/hash.h"

#include <assert.h>

enum {
    FAN_RAYS = 64,
    MAX_SAMPLES = 64,
    // Beyond this many instances the rays are divided among them, as only their mean is kept.
    FULL_INSTANCES = 8,
};

// How closely a probe's surface is looked at.
typedef struct Effort {
    uint32_t rays_per_sample;
    float max_buried_light; // only a sample this dark is tested for being buried
    uint32_t max_misses;    // how many of the darkest must be in the open for all to be taken so
    uint32_t max_draws;     // of a sample, to find a point that is not buried
    uint32_t max_overlaps;  // as kiln_occluders_enclose takes it
} Effort;

// Light changes little across a small triangle, and there are many of them.
static const Effort FINE = {12, 0.25F, 1, 1, 0};
static const Effort COARSE = {4, 0.5F, 2, 4, 2};

// Two tangents, and then the axis.
typedef struct Frame {
    Float4 axes[3];
} Frame;

typedef struct PlacedProbe {
    Matrix transform; // to the occluders' space
    Matrix turn;      // of normals
    double scale;
} PlacedProbe;

// A probe in one instance.
typedef struct Site {
    const Ambience *ambience;
    const Exposed *exposed;
    const PlacedProbe *placed;
    const LightProbes *probes;
    uint32_t probe;
    uint64_t hash;
    Frame about_normal;
    Frame about_up;
    const Effort *effort;
    uint32_t sky_rays;
    uint32_t sample_count;
} Site;

// A point of a site. Sample s of n casts rays s, s + n, s + 2n... of the spiral, so that all together cast it once.
typedef struct Sample {
    Vec3 start;
    Vec3 normal;
    float light; // the mean over its rays
    bool is_tested;
    bool is_buried;
} Sample;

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

// One of four numbers from 0 to 1.
static float random_fraction(uint64_t hash, uint32_t which) {
    return ((float)(hash >> (16 * which) & 0xFFFF) + 0.5F) / 0x10000;
}

static Frame make_frame(Vec3 axis, Vec3 tangent) {
    return (Frame){{kiln_float4(tangent), kiln_float4(kiln_cross(axis, tangent)), kiln_float4(axis)}};
}

static Frame turned_frame(Vec3 axis, float cosine, float sine) {
    const Vec3 side = kiln_perpendicular(axis);
    return make_frame(axis, kiln_add(kiln_scale(side, cosine), kiln_scale(kiln_cross(axis, side), sine)));
}

static inline Float4 roots(Float4 v) {
#ifdef __SSE2__
    return _mm_sqrt_ps(v);
#else
    return (Float4){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}

// Four directions, one in each lane. One that would enter the plane whose normal is `floor` is mirrored in it. A zero
// `floor` mirrors nothing.
static inline void aim(const Frame *frame, const Float4 local[3], Float4 floor, float directions[4][3]) {
    Float4 free[3];
    for (size_t c = 0; c < 3; c++) {
        free[c] = frame->axes[0][c] * local[0] + frame->axes[1][c] * local[1] + frame->axes[2][c] * local[2];
    }
    const Float4 rise = free[0] * floor[0] + free[1] * floor[1] + free[2] * floor[2];
    const Float4 dip = rise - (Float4)((Int4)rise & INT32_MAX);
    for (size_t c = 0; c < 3; c++) {
        const Float4 aimed = free[c] - floor[c] * dip;
        for (size_t k = 0; k < 4; k++) {
            directions[k][c] = aimed[k];
        }
    }
}

// A sample's next four directions on a spiral of `rays`. Beyond its end, the last is repeated.
static inline void lift_spiral(const Site *site, uint32_t first, uint32_t rays, Float4 local[3]) {
    Float4 area = {0}, cosine = {0}, sine = {0};
    for (uint32_t k = 0; k < 4; k++) {
        const size_t ray = KILN_MIN(first + k * site->sample_count, rays - 1);
        area[k] = (float)(uint32_t)ray;
        cosine[k] = site->ambience->turns[ray * 2];
        sine[k] = site->ambience->turns[ray * 2 + 1];
    }
    area = kiln_float4_min((area + random_fraction(site->hash, 0)) * (1 / (float)rays), (Float4){0} + 1);
    local[0] = roots(area) * cosine;
    local[1] = roots(area) * sine;
    local[2] = roots(1 - area);
}

static uint32_t rays_of_sample(const Site *site, uint32_t sample, uint32_t rays) {
    return (rays + site->sample_count - 1 - sample) / site->sample_count;
}

typedef float FanSum(const Occluders *occluders, const Fan *fan);

// The sum over one sample's part of a spiral of `rays`, which lies about the probe's normal and above the triangle
// whose normal is `face`; or about +Y if that is NULL.
static float sweep(const Site *site, uint32_t sample, Fan fan, const Vec3 *face, uint32_t rays, FanSum *sum_of) {
    const Frame *frame = face ? &site->about_normal : &site->about_up;
    const Float4 floor = face ? kiln_float4(*face) : (Float4){0};
    float directions[FAN_RAYS][3];
    fan.directions = directions;
    float sum = 0;
    for (uint32_t first = 0, count = rays_of_sample(site, sample, rays); first < count; first += FAN_RAYS) {
        fan.count = KILN_MIN(count - first, FAN_RAYS);
        for (uint32_t i = 0; i < fan.count; i += 4) {
            Float4 local[3];
            lift_spiral(site, sample + (first + i) * site->sample_count, rays, local);
            aim(frame, local, floor, directions + i);
        }
        sum += sum_of(site->ambience->occluders, &fan);
    }
    return sum;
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

static Vec3 world_normal(const PlacedProbe *placed, Vec3 own) {
    const Vec3 turned = kiln_normalize(kiln_transform_direction(&placed->turn, own));
    return kiln_dot(turned, turned) > 0.5 ? turned : (Vec3){0, 1, 0};
}

// How far above the sample the back of a triangle is, if that is what lies straight above it; otherwise 0.
static double depth_of(const Site *site, const Sample *sample, double max_depth) {
    float direction[1][3];
    Fan fan = {.far = (float)max_depth, .directions = direction, .count = 1};
    kiln_vec3_store(direction[0], sample->normal);
    kiln_vec3_store(fan.start, sample->start);
    return kiln_occluders_depth(site->ambience->occluders, &fan);
}

// The samples form a lattice over the surface, which each further draw shifts. A leaf is lit from both sides, so its
// rays start in its plane.
static Sample draw_sample(const Site *site, uint32_t index, uint32_t draw) {
    const float around =
        random_fraction(site->hash, 1) + (float)index / (float)site->sample_count + (float)draw * 0.7548777F;
    const float outward = random_fraction(site->hash, 2) + (float)index * 0.4142136F + (float)draw * 0.5698403F;
    const SurfacePoint own =
        kiln_probe_point(site->probes, site->probe, around - (float)(int)around, outward - (float)(int)outward);
    const double bias = site->exposed->is_leaf ? 0 : site->ambience->bias;
    Sample sample = {.normal = world_normal(site->placed, own.normal)};
    sample.start =
        kiln_add(kiln_transform_point(&site->placed->transform, own.position), kiln_scale(sample.normal, bias));
    if (site->exposed->max_depth > 0) {
        const double depth = depth_of(site, &sample, site->exposed->max_depth * site->placed->scale);
        sample.start = kiln_add(sample.start, kiln_scale(sample.normal, depth > 0 ? depth + bias : 0));
    }
    return sample;
}

static Fan fan_of(const Site *site, const Sample *sample, double far) {
    Fan fan = {.near = site->exposed->is_leaf ? (float)site->ambience->bias : 0,
               .far = (float)far,
               .spread = sqrtf((float)M_PI / (float)site->ambience->rays)};
    kiln_vec3_store(fan.start, sample->start);
    return fan;
}

static float light_at(const Site *site, uint32_t index, const Sample *sample) {
    const Vec3 *face = site->ambience->from_sky ? NULL : &sample->normal;
    return sweep(site, index, fan_of(site, sample, site->ambience->distance), face, site->sky_rays,
                 kiln_occluders_light) /
           (float)rays_of_sample(site, index, site->sky_rays);
}

// The first axis of the pattern is level. Rays along it get out from under a card or a roof, which shades a point but
// has no inside.
static bool is_enclosed(const Site *site, const Sample *sample) {
    enum {
        PATTERN_RAYS = 9
    };
    // By axis, with a direction in each lane.
    static const Float4 PATTERN[][3] = {
        {{0, 1, -1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}},
        {{0, -0.5F, 0.5F, 0.7F}, {-1, 0.5F, -0.5F, 0.7F}, {0, 0.707F, 0.707F, 0.141F}},
        {{-0.7F}, {-0.7F}, {0.141F}},
    };
    const Vec3 across = {sample->normal.z, 0, -sample->normal.x};
    const Frame frame =
        make_frame(sample->normal, kiln_length(across) > 1e-3 ? kiln_normalize(across) : (Vec3){1, 0, 0});
    float directions[KILN_COUNT_OF(PATTERN) * 4][3];
    for (size_t i = 0; i < KILN_COUNT_OF(PATTERN); i++) {
        aim(&frame, PATTERN[i], frame.axes[2], directions + i * 4);
    }
    Fan fan = fan_of(site, sample, INFINITY);
    fan.directions = directions;
    fan.count = PATTERN_RAYS;
    return kiln_occluders_enclose(site->ambience->occluders, &fan, site->effort->max_overlaps);
}

// Tests the darkest samples until one is buried, so that an open surface costs a few rays more at most.
static bool find_buried(const Site *site, Sample *samples) {
    for (uint32_t miss = 0; miss < site->effort->max_misses; miss++) {
        Sample *darkest = NULL;
        for (Sample *sample = samples; sample < samples + site->sample_count; sample++) {
            darkest = !sample->is_tested && (!darkest || sample->light < darkest->light) ? sample : darkest;
        }
        if (!darkest || darkest->light > site->effort->max_buried_light) {
            return false;
        }
        darkest->is_tested = true;
        darkest->is_buried = is_enclosed(site, darkest);
        if (darkest->is_buried) {
            return true;
        }
    }
    return false;
}

// For a site that is known to be partly buried, where a back face above a black sample is proof enough.
static bool is_buried_too(const Site *site, const Sample *sample) {
    return sample->light <= site->effort->max_buried_light &&
           ((sample->light == 0 && depth_of(site, sample, INFINITY) > 0) || is_enclosed(site, sample));
}

// Draws buried samples again, and marks those that stay so. Returns the fraction of all draws that were not buried.
static float replace_buried(const Site *site, Sample *samples) {
    bool is_black = true;
    for (uint32_t s = 0; s < site->sample_count; s++) {
        is_black &= samples[s].light == 0;
    }
    uint32_t draws = site->sample_count;
    uint32_t visible = 0;
    for (uint32_t s = 0; s < site->sample_count; s++) {
        samples[s].is_buried =
            is_black || (samples[s].is_tested ? samples[s].is_buried : is_buried_too(site, &samples[s]));
        // Most black sites are buried whole, and get one more look until some part shows.
        for (uint32_t draw = 1;
             samples[s].is_buried && draw < KILN_MIN(site->effort->max_draws, is_black && !visible ? 2 : UINT32_MAX);
             draw++, draws++) {
            Sample other = draw_sample(site, s, draw);
            if (depth_of(site, &other, INFINITY) == 0) {
                other.light = light_at(site, s, &other);
                samples[s] = is_buried_too(site, &other) ? samples[s] : other;
            }
        }
        visible += !samples[s].is_buried;
    }
    return (float)visible / (float)draws;
}

static uint32_t rays_per_instance(uint32_t rays, const InstanceGroup *group) {
    return KILN_MIN(rays, (uint32_t)(((size_t)rays * FULL_INSTANCES + group->count - 1) / group->count));
}

static uint32_t cavity_rays(const Ambience *ambience, const Exposed *exposed) {
    return exposed->is_leaf || !(ambience->cavity_reach > 0) ? 0
                                                             : rays_per_instance(ambience->cavity_rays, exposed->group);
}

size_t kiln_ambient_ray_count(const Ambience *ambience, const Exposed *exposed) {
    return (size_t)(rays_per_instance(ambience->rays, exposed->group) + cavity_rays(ambience, exposed)) *
           exposed->group->count;
}

static AmbientReading read_site(const Site *site) {
    assert(site->sample_count >= 1 && site->sample_count <= MAX_SAMPLES);
    Sample samples[MAX_SAMPLES];
    // All are drawn before any is lit, so that the processor overlaps their divisions and roots.
    for (uint32_t s = 0; s < site->sample_count; s++) {
        samples[s] = draw_sample(site, s, 0);
    }
    for (uint32_t s = 0; s < site->sample_count; s++) {
        // Embree refuses rays from beyond 1e17, and nothing could shade them there.
        if (!(kiln_dot(samples[s].start, samples[s].start) < 1e34)) {
            return (AmbientReading){{1, 1}, 1};
        }
        samples[s].light = light_at(site, s, &samples[s]);
    }
    const float visibility = !site->exposed->is_leaf && find_buried(site, samples) ? replace_buried(site, samples) : 1;
    const uint32_t all_cavity_rays = cavity_rays(site->ambience, site->exposed);
    const double reach = KILN_MIN(KILN_MAX(site->ambience->cavity_reach, 1e-30), 1e30);
    double light = 0;
    double closeness = 0;
    uint32_t light_count = 0;
    uint32_t closeness_count = 0;
    for (uint32_t s = 0; s < site->sample_count; s++) {
        if (samples[s].is_buried && visibility > 0) {
            continue;
        }
        const uint32_t rays = rays_of_sample(site, s, site->sky_rays);
        light += (double)samples[s].light * rays;
        light_count += rays;
        if (s < all_cavity_rays) {
            closeness += sweep(site, s, fan_of(site, &samples[s], reach), &samples[s].normal, all_cavity_rays,
                               kiln_occluders_closeness);
            closeness_count += rays_of_sample(site, s, all_cavity_rays);
        }
    }
    return (AmbientReading){
        {(float)(light / light_count), closeness_count ? (float)(1 - closeness / closeness_count) : 1}, visibility};
}

// Fills in the rest of a site that names its probe.
static void locate(Site *site) {
    static const double MAX_FINE_SPAN = 1.0 / 100; // of the asset's size
    const LightProbe *probe = &site->probes->items[site->probe];
    const double size = kiln_box_longest_side(&site->ambience->bounds);
    const double span = probe->span * site->placed->scale;
    site->hash =
        hash_position(kiln_transform_point(&site->placed->transform, kiln_vec3_load(probe->position)), size, span);
    site->effort = span > size * MAX_FINE_SPAN ? &COARSE : &FINE;
    site->sample_count = KILN_MIN((site->sky_rays - 1) / site->effort->rays_per_sample + 1, MAX_SAMPLES);
    const float angle = random_fraction(site->hash, 3) * (float)(2 * M_PI);
    const float cosine = cosf(angle);
    const float sine = sinf(angle);
    site->about_normal = turned_frame(world_normal(site->placed, kiln_vec3_load(probe->normal)), cosine, sine);
    if (site->ambience->from_sky) {
        site->about_up = turned_frame((Vec3){0, 1, 0}, cosine, sine);
    }
}

// The mean of `count` readings, and one more.
static AmbientReading with_reading(AmbientReading mean, uint32_t count, AmbientReading next) {
    const float weight =
        kiln_reading_weight(next) / (kiln_reading_weight(next) + kiln_reading_weight(mean) * (float)count);
    return (AmbientReading){{mean.exposure.sky + (next.exposure.sky - mean.exposure.sky) * weight,
                             mean.exposure.cavity + (next.exposure.cavity - mean.exposure.cavity) * weight},
                            mean.visibility + (next.visibility - mean.visibility) / (float)(count + 1)};
}

void kiln_ambient_measure(const Ambience *ambience, const Exposed *exposed, const LightProbes *probes, uint32_t first,
                          uint32_t count, AmbientReading *readings) {
    assert(ambience->rays > 0);
    assert(first + count <= probes->count);
    const Vec3 origin = kiln_box_centre(&ambience->bounds);
    for (uint32_t m = 0; m < exposed->group->count; m++) {
        const Matrix transform = kiln_matrix_from(kiln_instance_group_transform(exposed->group, m), origin);
        const PlacedProbe placed = {transform, kiln_normal_matrix(&transform), kiln_matrix_largest_scale(&transform)};
        Site site = {ambience, exposed, &placed, probes, .sky_rays = rays_per_instance(ambience->rays, exposed->group)};
        for (site.probe = first; site.probe < first + count; site.probe++) {
            locate(&site);
            const AmbientReading own = read_site(&site);
            readings[site.probe] = m ? with_reading(readings[site.probe], m, own) : own;
        }
    }
}
