#include "inspect/render/pose.h"

#include "base/text.h"
#include "gltf/keyframes.h"
#include "gltf/references.h"

#include <string.h>

enum {
    MAX_CLIPS_LISTED = 100
};

// KILN_NONE unless the text is all digits.
static uint32_t parse_index(const char *text) {
    uint32_t index = 0;
    for (; kiln_is_digit(*text) && index < KILN_NONE / 100; text++) {
        index = index * 10 + (uint32_t)(*text - '0');
    }
    return *text ? KILN_NONE : index;
}

static bool refuse_clip(const Document *document, const char *clip, Report *report) {
    const uint32_t count = document->animations.count;
    Arena scratch = {0};
    const char *list = count ? "" : " none";
    for (uint32_t i = 0; list && i < KILN_MIN(count, MAX_CLIPS_LISTED); i++) {
        const char *name = document->animations.items[i].object.name;
        list = name ? kiln_arena_format(&scratch, "%s%s %u \"%.200s\"", list, i ? "," : "", i, name)
                    : kiln_arena_format(&scratch, "%s%s %u", list, i ? "," : "", i);
    }
    if (list && count > MAX_CLIPS_LISTED) {
        list = kiln_arena_format(&scratch, "%s and %u more", list, count - MAX_CLIPS_LISTED);
    }
    if (list) {
        kiln_diagnose(report, CODE_NOT_IN_FILE, KILN_WHOLE_FILE, "there is no clip %s; the file has%s",
                      *clip ? clip : "to pose", list);
    }
    kiln_arena_free(&scratch);
    return false;
}

bool kiln_clip_find(const Document *document, const char *clip, Report *report, uint32_t *index) {
    for (*index = 0; *clip && *index < document->animations.count; (*index)++) {
        const char *name = document->animations.items[*index].object.name;
        if (name && strcmp(name, clip) == 0) {
            return true;
        }
    }
    *index = parse_index(clip);
    return *index < document->animations.count || refuse_clip(document, clip, report);
}

typedef struct Posing {
    Document *document;
    const Animation *animation;
    double time;
    Arena *arena;
} Posing;

static void move_node(const Posing *posing, const Track *track, Transform *transform, KeyPart part) {
    const double **parts[PART_COUNT] = {&transform->translation, &transform->rotation, &transform->scale};
    Keyframes keys = kiln_keyframes_read(posing->document, track, posing->arena);
    keys.turns_evenly = true;
    double *value = KILN_ALLOC(posing->arena, double, 4);
    if (!posing->arena->failed && kiln_keyframes_sample(&keys, posing->time, value)) {
        *parts[part] = value;
    }
}

// The track holds the weights from `first` on.
static void set_weights(const Posing *posing, const Track *track, const Mesh *mesh, uint32_t first, Numbers *weights) {
    const Document *document = posing->document;
    const uint32_t count = mesh->primitive_count ? mesh->primitives[0].target_count : 0;
    const Numbers before = weights->count ? *weights : mesh->weights;
    const Keyframes keys = kiln_keyframes_read_weights(document, track, posing->arena);
    double *values = KILN_ALLOC(posing->arena, double, count);
    if (posing->arena->failed || first >= count || keys.width > count - first) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        values[i] = i < before.count ? before.items[i] : 0;
    }
    kiln_keyframes_sample_weights(&keys, posing->time, values + first);
    *weights = (Numbers){values, count};
}

static void morph(const Posing *posing, const Channel *channel) {
    const Document *document = posing->document;
    PointerTarget target;
    if (!kiln_channel_pointer(channel, &target) || (target.kind != KIND_NODE && target.kind != KIND_MESH)) {
        return;
    }
    const char *name = target.property ? target.property + (*target.property == '/') : channel->path;
    const uint32_t first = strcmp(name, "weights") == 0         ? 0
                           : kiln_text_starts(name, "weights/") ? parse_index(name + strlen("weights/"))
                                                                : KILN_NONE;
    Node *node = target.kind == KIND_NODE ? &document->nodes.items[target.index] : NULL;
    if (first != KILN_NONE && (!node || node->mesh != KILN_NONE)) {
        Mesh *mesh = &document->meshes.items[node ? node->mesh : target.index];
        set_weights(posing, &posing->animation->tracks[channel->track], mesh, first,
                    node ? &node->weights : &mesh->weights);
    }
}

Document kiln_document_posed(const Document *document, uint32_t clip, double time, Arena *arena) {
    Document posed = *document;
    posed.nodes.items = KILN_COPY(arena, Node, document->nodes.items, document->nodes.count);
    posed.meshes.items = KILN_COPY(arena, Mesh, document->meshes.items, document->meshes.count);
    const Animation *animation = clip == KILN_NONE ? NULL : &document->animations.items[clip];
    const Posing posing = {&posed, animation, time, arena};
    for (uint32_t c = 0; animation && !arena->failed && c < animation->channel_count; c++) {
        const Channel *channel = &animation->channels[c];
        KeyPart part;
        const uint32_t node = kiln_channel_moves(document, animation, channel, &part);
        if (node != KILN_NONE) {
            move_node(&posing, &animation->tracks[channel->track], &posed.nodes.items[node].transform, part);
        } else {
            morph(&posing, channel);
        }
    }
    return posed;
}
