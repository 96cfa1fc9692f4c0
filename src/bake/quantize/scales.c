// How much larger than in its own space a mesh can be drawn.
#include "bake/quantize/plan.h"
#include "gltf/accessor.h"
#include "gltf/references.h"
#include "query/inverse_binds.h"

#include <string.h>

static double largest_key(const Document *document, const Track *track, Arena *scratch) {
    const Accessor *values = &document->accessors.items[track->values];
    const float *keys = kiln_accessor_floats(values, scratch);
    const size_t width = kiln_shape_width(values->format.shape);
    const bool has_tangents = track->interpolation == INTERPOLATION_CUBIC;
    double largest = 0;
    for (size_t key = has_tangents; keys && key < values->count; key += has_tangents ? 3 : 1) {
        for (size_t c = 0; c < width; c++) {
            largest = KILN_MAX(fabsf(keys[key * width + c]), largest);
        }
    }
    return largest;
}

static void include_clip(QuantizePlan *plan, const Animation *clip, double *own) {
    for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
        PointerTarget target;
        if (kiln_channel_pointer(channel, &target) && target.kind == KIND_NODE &&
            target.index < plan->hierarchy.count &&
            strcmp(target.property ? target.property : channel->path, target.property ? "/scale" : "scale") == 0) {
            const double key = largest_key(plan->document, &clip->tracks[channel->track], &plan->scratch);
            own[target.index] = KILN_MAX(key, own[target.index]);
        }
    }
}

const double *kiln_quantize_node_scales(QuantizePlan *plan) {
    const Document *document = plan->document;
    const Hierarchy *hierarchy = &plan->hierarchy;
    double *own = KILN_ALLOC(&plan->scratch, double, hierarchy->count);
    double *scales = KILN_ZEROED(&plan->scratch, double, hierarchy->count);
    if (!own || !scales) {
        return NULL;
    }
    for (uint32_t node = 0; node < hierarchy->count; node++) {
        const Matrix local = kiln_local_matrix(&document->nodes.items[node].transform);
        own[node] = kiln_matrix_largest_scale(&local);
    }
    for (uint32_t a = 0; a < document->animations.count; a++) {
        include_clip(plan, &document->animations.items[a], own);
    }
    // A level outside the scene is drawn where its level 0 is, which the first round finds.
    for (size_t step = 0; step < 2 * (size_t)hierarchy->count; step++) {
        const uint32_t node = hierarchy->order[step % hierarchy->count];
        const ChainLink link = plan->links[node];
        const uint32_t parent = hierarchy->parents[node];
        scales[node] = own[node] * (parent == KILN_NONE ? 1 : scales[parent]);
        if (parent == KILN_NONE && link.level && link.head != node) {
            scales[node] = KILN_MAX(scales[link.head], scales[node]);
        }
    }
    return scales;
}

static double skin_scale(const Document *document, const Skin *skin, const double *scales, Arena *scratch) {
    const Matrix *binds = kiln_inverse_binds(document, skin, scratch);
    double largest = 0;
    for (size_t j = 0; binds && j < skin->joints.count; j++) {
        const double scale = scales[skin->joints.items[j]] * kiln_matrix_largest_scale(&binds[j]);
        largest = KILN_MAX(scale, largest);
    }
    return largest;
}

double kiln_quantize_drawn_scale(const Document *document, const double *scales, uint32_t node, uint32_t skin,
                                 Arena *scratch) {
    const Instances instances = kiln_node_instances(document, &document->nodes.items[node], scratch);
    double largest = 0;
    for (uint32_t i = 0; !scratch->failed && i < instances.count; i++) {
        const double scale = kiln_matrix_largest_scale(&instances.matrices[i]);
        largest = KILN_MAX(scale, largest);
    }
    return largest *
           (skin == KILN_NONE ? scales[node] : skin_scale(document, &document->skins.items[skin], scales, scratch));
}
