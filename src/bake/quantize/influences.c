// Rounds skin weights to integers that keep their sum, by the largest remainder method, and stores joints in bytes
// where they fit.
#include "query/skinning/influences.h"
#include "bake/quantize/plan.h"
#include "gltf/accessor.h"
#include "query/streams.h"

#include <assert.h>

// The furthest that a vertex which several joints share lies from one of them, the heaviest aside, in metres.
static double longest_lever(const QuantizePlan *plan, const Skin *skin, const Primitive *primitive, Arena *scratch) {
    const Document *document = plan->document;
    const Accessor *positions = &document->accessors.items[kiln_attribute(primitive->attributes, "POSITION")];
    const float *points = kiln_accessor_floats(positions, scratch);
    const Matrix *binds = kiln_inverse_binds(document, skin, scratch);
    const Influences all = kiln_influences_read_all(document, primitive, skin->joints.count, scratch);
    double longest = 0;
    for (size_t v = 0; !scratch->failed && v < all.vertex_count; v++) {
        const Influence *own = all.items + v * all.width;
        const Influence *heaviest = own;
        for (const Influence *on = own; on < own + all.width; on++) {
            heaviest = on->weight > heaviest->weight ? on : heaviest;
        }
        for (const Influence *on = own; on < own + all.width; on++) {
            if (on->weight > 0 && on != heaviest) {
                const Vec3 lever = kiln_scale(kiln_transform_point(&binds[on->joint], kiln_vec3_load(points + v * 3)),
                                              plan->node_scales[skin->joints.items[on->joint]]);
                longest = KILN_MAX(kiln_dot(lever, lever), longest);
            }
        }
    }
    return sqrt(longest);
}

// A joint that turns right round moves a vertex by twice its lever, and a weight is rounded by under one step.
static uint32_t weight_bits_of(QuantizePlan *plan, uint32_t mesh) {
    const Document *document = plan->document;
    const Mesh *own = &document->meshes.items[mesh];
    uint32_t bits = plan->settings->weight_bits;
    for (uint32_t p = 0; bits == 8 && plan->skin_of[mesh] != KILN_NONE && p < own->primitive_count; p++) {
        if (kiln_quantize_positions_of(document, &own->primitives[p]) != KILN_NONE) {
            Arena scratch = {0};
            const Skin *skin = &document->skins.items[plan->skin_of[mesh]];
            const double lever = longest_lever(plan, skin, &own->primitives[p], &scratch);
            bits = 2 * lever / UINT8_MAX > plan->settings->quantize_error ? 16 : bits;
            plan->scratch.failed |= !kiln_arena_finish(&scratch);
        }
    }
    return bits;
}

// All meshes get the same, or the seam between a head and its body would open when they are posed.
uint32_t kiln_quantize_weight_bits(QuantizePlan *plan) {
    uint32_t bits = plan->settings->weight_bits;
    for (uint32_t mesh = 0; bits == 8 && mesh < plan->document->meshes.count; mesh++) {
        bits = plan->is_skipped[mesh] ? bits : weight_bits_of(plan, mesh);
    }
    return bits;
}

// Each is rounded down, and what is left goes to the largest remainders. Weights that are all zero stay so. A tie goes
// to the first node, so that the two sides of a seam agree in whatever order they list their joints.
static void apportion(const double *weights, const uint32_t *nodes, uint32_t count, uint32_t full_weight,
                      uint32_t *steps) {
    assert(count >= 1 && count <= MAX_WEIGHT_SETS * 4);
    double remainders[MAX_WEIGHT_SETS * 4];
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += weights[i];
    }
    const double scale = sum > 0 ? full_weight / sum : 0;
    uint32_t given = 0;
    for (uint32_t i = 0; i < count; i++) {
        steps[i] = (uint32_t)(weights[i] * scale);
        remainders[i] = weights[i] * scale - steps[i];
        given += steps[i];
    }
    for (; sum > 0 && given < full_weight; given++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++) {
            const bool wins_tie = remainders[i] == remainders[best] && nodes[i] < nodes[best];
            best = remainders[i] > remainders[best] || wins_tie ? i : best;
        }
        steps[best]++;
        remainders[best] = -1;
    }
}

// The node that each influence of a set follows, or NULL.
static const uint32_t *nodes_of_set(const Document *document, const StreamRequest *request, uint32_t set,
                                    Arena *scratch) {
    const Accessor *joints =
        request->joints[set] == KILN_NONE ? NULL : &document->accessors.items[request->joints[set]];
    if (!joints || request->skin == KILN_NONE || joints->format.shape != SHAPE_VEC4 ||
        joints->format.component == COMPONENT_F32) {
        return NULL;
    }
    const Indices skeleton = document->skins.items[request->skin].joints;
    uint32_t *nodes = kiln_accessor_integers(joints, scratch);
    for (size_t i = 0; nodes && i < (size_t)joints->count * 4; i++) {
        nodes[i] = nodes[i] < skeleton.count ? skeleton.items[nodes[i]] : KILN_NONE;
    }
    return nodes;
}

// Rounds the weights of all sets together, and returns those of the stream's own set.
static uint32_t *round_weights(const QuantizePlan *plan, Stream *stream, uint32_t vertex_count, Arena *scratch) {
    const StreamRequest *request = &stream->request;
    const uint32_t full_weight = (1U << request->weight_bits) - 1;
    const float *sets[MAX_WEIGHT_SETS];
    const uint32_t *node_sets[MAX_WEIGHT_SETS];
    for (uint32_t set = 0; set < request->set_count; set++) {
        node_sets[set] = nodes_of_set(plan->document, request, set, scratch);
        sets[set] = kiln_accessor_floats(&plan->document->accessors.items[request->weights[set]], scratch);
    }
    uint32_t *own = KILN_ALLOC(scratch, uint32_t, (size_t)vertex_count * 4);
    double weights[MAX_WEIGHT_SETS * 4] = {0};
    uint32_t nodes[MAX_WEIGHT_SETS * 4] = {0};
    uint32_t steps[MAX_WEIGHT_SETS * 4] = {0};
    for (size_t v = 0; !scratch->failed && v < vertex_count; v++) {
        for (uint32_t i = 0; i < request->set_count * 4; i++) {
            const float weight = sets[i / 4][v * 4 + i % 4];
            weights[i] = weight > 0 && isfinite(weight) ? weight : 0;
            nodes[i] = node_sets[i / 4] ? node_sets[i / 4][v * 4 + i % 4] : 0;
        }
        apportion(weights, nodes, request->set_count * 4, full_weight, steps);
        for (size_t c = 0; c < 4; c++) {
            const size_t slot = (size_t)request->detail * 4 + c;
            own[v * 4 + c] = steps[slot];
            stream->error = KILN_MAX(fabs((double)steps[slot] / full_weight - weights[slot]), stream->error);
        }
    }
    return own;
}

static const Accessor *pack(const Accessor *source, const uint32_t *values, Format format, Arena *results) {
    const size_t count = (size_t)source->count * 4;
    void *data = kiln_arena_alloc(results, count, kiln_component_size(format.component));
    for (size_t i = 0; data && i < count; i++) {
        if (format.component == COMPONENT_U8) {
            ((uint8_t *)data)[i] = (uint8_t)values[i];
        } else {
            ((uint16_t *)data)[i] = (uint16_t)values[i];
        }
    }
    Accessor accessor = kiln_accessor_over(format, source->count, data);
    kiln_accessor_inherit(&accessor, source);
    return KILN_COPY(results, Accessor, &accessor, 1);
}

void kiln_quantize_influences(const QuantizePlan *plan, Stream *stream, Arena *scratch, Arena *results) {
    const Accessor *source = &plan->document->accessors.items[stream->request.accessor];
    const uint32_t *steps = stream->request.set_count ? round_weights(plan, stream, source->count, scratch) : NULL;
    if (stream->request.role == STREAM_WEIGHTS) {
        const Format format = {stream->request.weight_bits == 8 ? COMPONENT_U8 : COMPONENT_U16, SHAPE_VEC4, true};
        stream->result = steps && !scratch->failed ? pack(source, steps, format, results) : NULL;
        return;
    }
    uint32_t *joints = kiln_accessor_integers(source, scratch);
    if (scratch->failed) {
        return;
    }
    uint32_t largest = 0;
    for (size_t i = 0; i < (size_t)source->count * 4; i++) {
        // glTF wants joint 0 where there is no weight.
        joints[i] = steps && !steps[i] ? 0 : joints[i];
        largest = KILN_MAX(joints[i], largest);
    }
    const Format format = {largest <= UINT8_MAX ? COMPONENT_U8 : COMPONENT_U16, SHAPE_VEC4, false};
    if (largest <= UINT16_MAX && (steps || format.component != source->format.component)) {
        stream->result = pack(source, joints, format, results);
    }
}
