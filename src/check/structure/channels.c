// What the channels of a clip aim at.
#include "base/hash.h"
#include "check/structure/parts.h"
#include "gltf/hierarchy.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <string.h>

static const char *target_name(const Channel *channel) {
    return kiln_json_text_or(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer", channel->path);
}

static bool same_target(const void *context, uint32_t a, uint32_t b) {
    const Channel *channels = context;
    return channels[a].node == channels[b].node && strcmp(target_name(&channels[a]), target_name(&channels[b])) == 0;
}

static bool has_morph_targets(const Document *document, const Node *node) {
    const Mesh *mesh = node->mesh == KILN_NONE ? NULL : &document->meshes.items[node->mesh];
    return mesh && mesh->primitive_count && mesh->primitives[0].target_count;
}

static const char *target_fault(const Document *document, const Channel *channel) {
    if (kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER)) {
        return channel->node != KILN_NONE              ? "has both a pointer and a node"
               : strcmp(channel->path, "pointer") != 0 ? "has a pointer, but its path is not \"pointer\""
               : *target_name(channel) != '/'          ? "has a pointer that does not start with a slash"
                                                       : NULL;
    }
    const bool lacks_targets = channel->node != KILN_NONE && strcmp(channel->path, "weights") == 0 &&
                               !has_morph_targets(document, &document->nodes.items[channel->node]);
    return lacks_targets ? "animates the weights of a node without morph targets" : NULL;
}

// From the largest component, which is the best conditioned.
static void rotation_of(const Vec3 axes[3], double rotation[4]) {
    const Vec3 x = axes[0];
    const Vec3 y = axes[1];
    const Vec3 z = axes[2];
    const double products[4][4] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    size_t best = 3;
    for (size_t i = 0; i < 3; i++) {
        best = products[i][i] > products[best][best] ? i : best;
    }
    const double *row = products[best];
    const double length = sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
    for (size_t i = 0; i < 4; i++) {
        rotation[i] = row[i] / length;
    }
}

static void split_matrix(Transform *transform, Arena *arena) {
    double *parts = KILN_ALLOC(arena, double, 10);
    if (!parts) {
        return;
    }
    const Matrix matrix = kiln_local_matrix(transform);
    Vec3 axes[3];
    for (size_t i = 0; i < 3; i++) {
        const double sign = i == 0 && kiln_matrix_determinant(&matrix) < 0 ? -1 : 1;
        const Vec3 column = kiln_matrix_column(&matrix, i);
        parts[i] = matrix.m[12 + i];
        parts[7 + i] = sign * kiln_length(column);
        axes[i] = kiln_scale(kiln_normalize(column), sign);
    }
    for (size_t i = 0; i < 3; i++) {
        axes[i] = parts[7 + i] == 0 ? kiln_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]) : axes[i];
    }
    rotation_of(axes, parts + 3);
    *transform = (Transform){.translation = parts, .rotation = parts + 3, .scale = parts + 7};
}

static void examine_matrix(const Checker *checker, const Channel *channel, bool *is_reported) {
    Transform *transform = channel->node == KILN_NONE ? NULL : &checker->document->nodes.items[channel->node].transform;
    if (transform && transform->matrix && !is_reported[channel->node] && strcmp(channel->path, "weights") != 0) {
        is_reported[channel->node] = true;
        if (kiln_find(checker->report, CODE_MATRIX_ANIMATED, kiln_place(checker->document, KIND_NODE, channel->node),
                      "the node has a matrix, but a clip animates its %.40s", channel->path)) {
            split_matrix(transform, kiln_document_arena(checker->document));
        }
    }
}

static void examine_clip(const Checker *checker, uint32_t index, bool *is_reported, Arena *scratch) {
    Animation *clip = &checker->document->animations.items[index];
    IndexSet targets = kiln_index_set_create(scratch, clip->channel_count);
    uint32_t kept = 0;
    for (uint32_t c = 0; !scratch->failed && c < clip->channel_count; c++) {
        if (kept != c) {
            clip->channels[kept] = clip->channels[c];
        }
        const Channel *channel = &clip->channels[kept];
        const char *name = target_name(channel);
        const char *fault = target_fault(checker->document, channel);
        if (!fault && (channel->node != KILN_NONE || name != channel->path) &&
            kiln_index_set_intern(&targets, kept, kiln_hash(name, strlen(name), channel->node), same_target,
                                  clip->channels) != kept) {
            fault = "has the same target as an earlier one";
        }
        if (!fault || !kiln_find(checker->report, CODE_CHANNEL_INVALID,
                                 kiln_place(checker->document, KIND_ANIMATION, index), "channel %u %s", c, fault)) {
            examine_matrix(checker, channel, is_reported);
            kept++;
        }
    }
    if (!scratch->failed && kept != clip->channel_count) {
        clip->channel_count = kept;
    }
}

void kiln_examine_channels(const Checker *checker, Arena *scratch) {
    bool *is_reported = KILN_ZEROED(scratch, bool, checker->document->nodes.count);
    for (uint32_t i = 0; !scratch->failed && i < checker->document->animations.count; i++) {
        examine_clip(checker, i, is_reported, scratch);
    }
}
