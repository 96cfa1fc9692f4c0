#include "gltf/channels.h"

#include "base/buckets.h"
#include "base/text.h"
#include "gltf/clone.h"

#include <assert.h>
#include <string.h>

typedef struct Copying {
    Kind kind;
    const Copies *copies;
    uint32_t first; // the object that they start with
    uint32_t count;
    CopyMode mode;
    const Buckets *buckets; // in place of `copies`
} Copying;

bool kiln_channel_morphs(const Channel *channel, const PointerTarget *target) {
    return target->property ? kiln_text_starts(target->property, "/weights") : !strcmp(channel->path, "weights");
}

bool *kiln_find_animated(const Document *document, Kind kind, bool ignores_weights, Arena *arena) {
    const uint32_t count = kiln_object_count(document, kind);
    bool *is_animated = KILN_ZEROED(arena, bool, count);
    for (uint32_t a = 0; is_animated && a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
            PointerTarget target;
            if (kiln_channel_pointer(channel, &target) && target.kind == kind && target.index < count) {
                is_animated[target.index] |= !ignores_weights || !kiln_channel_morphs(channel, &target);
            }
        }
    }
    return is_animated;
}

// The objects that get a copy of the channel.
static Indices targets_of(const Copying *copying, const Channel *channel) {
    PointerTarget target;
    if (!kiln_channel_pointer(channel, &target) || target.kind != copying->kind || target.index < copying->first ||
        target.index - copying->first >= copying->count) {
        return (Indices){0};
    }
    if (copying->buckets) {
        return (Indices){(uint32_t *)kiln_bucket(copying->buckets, target.index),
                         kiln_bucket_size(copying->buckets, target.index)};
    }
    const Copies *copies = &copying->copies[target.index - copying->first];
    const bool follows =
        kiln_channel_morphs(channel, &target) ? !copies->lacks_mesh : copying->mode == COPY_ALL_CHANNELS;
    return (Indices){(uint32_t *)copies->items, follows ? copies->count : 0};
}

static void copy_in_clip(const Document *document, const Copying *copying, Animation *animation) {
    size_t room = animation->channel_count;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        room += targets_of(copying, &animation->channels[c]).count;
    }
    Channel *channels =
        room > animation->channel_count ? KILN_ALLOC(kiln_document_arena(document), Channel, room) : NULL;
    if (!channels) {
        return;
    }
    uint32_t count = animation->channel_count;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const Indices targets = targets_of(copying, &animation->channels[c]);
        channels[c] = animation->channels[c];
        for (uint32_t i = 0; i < targets.count; i++) {
            Channel *copy = i == 0 && copying->mode == MOVE_WEIGHT_CHANNELS ? &channels[c] : &channels[count++];
            *copy = kiln_clone_channel(document->storage, &animation->channels[c]);
            kiln_channel_retarget(document, copy, targets.items[i]);
        }
    }
    animation->channels = channels;
    animation->channel_count = count;
}

static void copy_in_clips(Document *document, const Copying *copying) {
    for (uint32_t a = 0; !kiln_document_arena(document)->failed && a < document->animations.count; a++) {
        copy_in_clip(document, copying, &document->animations.items[a]);
    }
}

void kiln_copy_channels(Document *document, Kind kind, const Copies *copies, uint32_t count, CopyMode mode) {
    copy_in_clips(document, &(Copying){kind, copies, 0, count, .mode = mode});
}

void kiln_copy_mesh_channels(Document *document, const Buckets *copies, uint32_t count) {
    copy_in_clips(document, &(Copying){KIND_MESH, .count = count, .mode = COPY_ALL_CHANNELS, .buckets = copies});
}

void kiln_copy_weight_channels(Document *document, const uint32_t *nodes, uint32_t count) {
    assert(count >= 1 && count <= KILN_MAX_COPIES);
    Copies copies = {.count = count};
    memcpy(copies.items, nodes, count * sizeof *nodes);
    copy_in_clips(document, &(Copying){KIND_NODE, &copies, nodes[0], 1, .mode = MOVE_WEIGHT_CHANNELS});
}

static void trim_clip(Animation *clip, ChannelTest *keeps, const void *context, Arena *scratch) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        if (keeps(context, &clip->channels[i])) {
            clip->channels[count++] = clip->channels[i];
        }
    }
    if (count == clip->channel_count) {
        return;
    }
    uint32_t *new_track = kiln_unset_indices(scratch, clip->track_count);
    const Track *tracks = KILN_COPY(scratch, Track, clip->tracks, clip->track_count);
    clip->channel_count = count;
    clip->track_count = 0;
    for (Channel *channel = clip->channels; !scratch->failed && channel < clip->channels + count; channel++) {
        if (new_track[channel->track] == KILN_NONE) {
            new_track[channel->track] = clip->track_count;
            clip->tracks[clip->track_count++] = tracks[channel->track];
        }
        channel->track = new_track[channel->track];
    }
}

void kiln_keep_channels(Document *document, ChannelTest *keeps, const void *context, Arena *scratch) {
    uint32_t clips = 0;
    for (uint32_t i = 0; i < document->animations.count; i++) {
        trim_clip(&document->animations.items[i], keeps, context, scratch);
        document->animations.items[clips] = document->animations.items[i];
        clips += document->animations.items[i].channel_count > 0;
    }
    document->animations.count = clips;
}
