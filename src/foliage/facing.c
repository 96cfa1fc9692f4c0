// Turns a dark piece round if a few of its probes find light on its back.
#include "foliage/facing.h"

#include "foliage/plants.h"

#include <assert.h>

typedef struct Turning {
    const Ambience *ambience;
    const Exposed *exposed;
    const LightProbes *probes;
    AmbientReading *readings;
} Turning;

static void turn_round(LightProbe *probe) {
    kiln_vec3_store(probe->normal, kiln_scale(kiln_vec3_load(probe->normal), -1));
}

static void read_back(const Turning *turning, uint32_t probe) {
    assert(probe < turning->probes->count);
    turn_round(&turning->probes->items[probe]);
    kiln_ambient_measure(turning->ambience, turning->exposed, turning->probes, probe, 1, turning->readings);
}

static float light_on_back(const Turning *turning, uint32_t probe) {
    const AmbientReading front = turning->readings[probe];
    read_back(turning, probe);
    const float light = turning->readings[probe].exposure.sky;
    turn_round(&turning->probes->items[probe]);
    turning->readings[probe] = front;
    return light;
}

// A floor is seen from above however dark it is there.
static bool may_face_away(const Turning *turning, const uint32_t *members, uint32_t count) {
    static const double MAX_LIGHT = 0.05;
    static const double MIN_FLOOR_RISE = 0.5;
    double area = 0;
    double light = 0;
    double rise = 0;
    const Matrix turn = kiln_normal_matrix(kiln_instance_group_transform(turning->exposed->group, 0));
    for (const uint32_t *member = members; member < members + count; member++) {
        const LightProbe *probe = &turning->probes->items[*member];
        area += probe->area;
        light += probe->area * turning->readings[*member].exposure.sky;
        rise += probe->area * kiln_normalize(kiln_transform_direction(&turn, kiln_vec3_load(probe->normal))).y;
    }
    return light < MAX_LIGHT * area && rise < MIN_FLOOR_RISE * area;
}

// Returns the number of probes read. Most dark pieces are just hidden, so a few probes are tried first.
static size_t face_light(const Turning *turning, const uint32_t *members, uint32_t count) {
    static const float MIN_LIGHT = 0.25F;
    if (!may_face_away(turning, members, count)) {
        return 0;
    }
    const uint32_t trials = KILN_MIN(1 + count / 8, 16);
    float light = 0;
    for (size_t t = 0; t < trials; t++) {
        light += light_on_back(turning, members[t * count / trials]);
    }
    if (light < MIN_LIGHT * (float)trials) {
        return trials;
    }
    for (uint32_t m = 0; m < count; m++) {
        read_back(turning, members[m]);
    }
    return (size_t)trials + count;
}

size_t kiln_probes_face_light(const Ambience *ambience, const Exposed *exposed, const LightProbes *probes,
                              AmbientReading *readings, Arena *scratch) {
    const Geometry *geometry = probes->geometry;
    const PlantPart pieces = kiln_plant_part_build(&(InstanceGroup){geometry, .count = 1}, false, scratch);
    uint32_t *piece_of_probe = KILN_ALLOC(scratch, uint32_t, probes->count);
    if (scratch->failed) {
        return 0;
    }
    for (uint32_t p = 0; p < probes->count; p++) {
        piece_of_probe[p] = pieces.piece_of_vertex[geometry->indices[*kiln_bucket(&probes->uses, p)]];
    }
    const Buckets by_piece = kiln_buckets_create(scratch, piece_of_probe, probes->count, pieces.piece_count);
    size_t read = 0;
    for (uint32_t piece = 0; !scratch->failed && piece < pieces.piece_count; piece++) {
        read += face_light(&(Turning){ambience, exposed, probes, readings}, kiln_bucket(&by_piece, piece),
                           kiln_bucket_size(&by_piece, piece));
    }
    return read * kiln_ambient_ray_count(ambience, exposed);
}
