#include "gltf/influences.h"

#include "gltf/values.h"

#include <assert.h>
#include <math.h>
#include <string.h>

Indices kiln_influence_sets(Attributes attributes, Arena *arena) {
    Indices sets = {.items = KILN_ALLOC(arena, uint32_t, (size_t)attributes.count + 2)};
    for (uint32_t *pair = sets.items; pair; pair += 2, sets.count += 2) {
        pair[0] = kiln_attribute_of_set(attributes, "JOINTS", sets.count / 2);
        pair[1] = kiln_attribute_of_set(attributes, "WEIGHTS", sets.count / 2);
        if (pair[0] == KILN_NONE || pair[1] == KILN_NONE) {
            break;
        }
    }
    return sets;
}

static float *first_of_stream(const InfluenceSets *all, size_t stream) {
    return (stream % 2 ? all->weights : all->joints) + stream / 2 * 4;
}

InfluenceSets kiln_read_influences(const Document *document, Indices sets, uint32_t joint_count, Arena *arena) {
    assert(sets.count >= 2 && sets.count % 2 == 0);
    const Accessor *accessors = document->accessors.items;
    InfluenceSets all = {sets, .width = (size_t)sets.count * 2, .count = accessors[sets.items[0]].count,
                         .joint_count = joint_count, .weight_format = accessors[sets.items[1]].format};
    all.joints = kiln_arena_alloc(arena, all.count, all.width * sizeof(float));
    all.weights = kiln_arena_alloc(arena, all.count, all.width * sizeof(float));
    for (size_t stream = 0; stream < sets.count; stream++) {
        const Accessor *accessor = &accessors[sets.items[stream]];
        if (stream % 2 && !kiln_same_format(accessor->format, all.weight_format)) {
            all.weight_format = KILN_FLOATS(SHAPE_VEC4);
        }
        const float *values = kiln_accessor_floats(accessor, arena);
        for (size_t v = 0; !arena->failed && v < all.count; v++) {
            memcpy(first_of_stream(&all, stream) + v * all.width, values + v * 4, 4 * sizeof(float));
        }
    }
    return all;
}

static bool is_joint(const InfluenceSets *all, float joint) {
    return joint >= 0 && joint < (float)all->joint_count;
}

// The tolerance is glTF's: 2e-7 for each weight.
const char *kiln_influence_fault(const InfluenceSets *all, size_t vertex) {
    const float *joints = all->joints + vertex * all->width;
    const float *weights = all->weights + vertex * all->width;
    float sum = 0;
    double tolerance = 0;
    for (size_t i = 0; i < all->width; i++) {
        if (!is_joint(all, joints[i])) {
            return "names a joint that the skin lacks";
        }
        if (weights[i] == 0) {
            continue;
        }
        if (weights[i] < 0) {
            return "has a negative weight";
        }
        for (size_t other = 0; other < i; other++) {
            if (joints[other] == joints[i] && weights[other] != 0) {
                return "gives weight to one joint twice";
            }
        }
        sum += weights[i];
        tolerance += 2e-7;
    }
    return fabsf(sum - 1) > tolerance ? "has weights that do not sum to one" : NULL;
}

// Returns the sum of the weights that count.
static double tidy_vertex(const InfluenceSets *all, float *joints, float *weights) {
    double sum = 0;
    for (size_t i = 0; i < all->width; i++) {
        weights[i] = is_joint(all, joints[i]) && weights[i] > 0 ? fminf(weights[i], 1e30F) : 0;
        joints[i] = is_joint(all, joints[i]) ? joints[i] : 0;
        sum += weights[i];
        for (size_t other = 0; other < i; other++) {
            if (weights[other] > 0 && joints[other] == joints[i]) {
                weights[other] += weights[i];
                weights[i] = 0;
            }
        }
    }
    return sum;
}

// Weights become whole numbers of `steps`, so their sum is exact. A vertex without any follows its first joint.
void kiln_repair_influences(const InfluenceSets *all, size_t vertex) {
    const Component component = all->weight_format.component;
    const double steps = component == COMPONENT_U8 ? 255 : component == COMPONENT_U16 ? 65535 : 1 << 24;
    float *joints = all->joints + vertex * all->width;
    float *weights = all->weights + vertex * all->width;
    const double sum = tidy_vertex(all, joints, weights);
    double running = 0;
    double given = 0;
    for (size_t i = 0; i < all->width; i++) {
        running += weights[i];
        const double due = sum > 0 && running < sum * (1 - 1e-7) ? round(running / sum * steps) : steps;
        weights[i] = (float)((due - given) / steps);
        joints[i] = weights[i] > 0 ? joints[i] : 0;
        given = due;
    }
}

Accessor kiln_store_influences(const Document *document, const InfluenceSets *all, uint32_t stream, Arena *arena) {
    Accessor source = document->accessors.items[all->sets.items[stream]];
    source.count = (uint32_t)all->count;
    Arena scratch = {0};
    float *values = kiln_arena_alloc(&scratch, all->count, 4 * sizeof(float));
    for (size_t v = 0; values && v < all->count; v++) {
        memcpy(values + v * 4, first_of_stream(all, stream) + v * all->width, 4 * sizeof(float));
    }
    const Accessor stored =
        values ? kiln_store_values(&source, stream % 2 ? all->weight_format : source.format, values, arena) : source;
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return stored;
}
