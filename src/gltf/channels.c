#include "gltf/channels.h"

#include "base/buckets.h"
#include "gltf/clone.h"

#include <string.h>

typedef struct Copying {
    Kind kind;
    const Followers *followers;
    uint32_t first; // the object that they start with
    uint32_t count;
    Following following;
} Copying;

bool kiln_channel_morphs(const Channel *channel, const PointerTarget *target) {
    return target->property ? kiln_text_starts(target->property, "/weights") : !strcmp(channel->path, "weights");
}

bool *kiln_find_moved(const Document *document, Arena *arena) {
    bool *is_moved = KILN_ZEROED(arena, bool, document->nodes.count);
    for (uint32_t a = 0; is_moved && a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
            PointerTarget target;
            if (kiln_channel_pointer(channel, &target) && target.kind == KIND_NODE &&
                !kiln_channel_morphs(channel, &target)) {
                is_moved[target.index] = true;
            }
        }
    }
    return is_moved;
}

// NULL when the channel has none.
static const Followers *followers_of(const Copying *copying, const Channel *channel) {
    PointerTarget target;
    if (!kiln_channel_pointer(channel, &target) || target.kind != copying->kind || target.index < copying->first ||
        target.index - copying->first >= copying->count) {
        return NULL;
    }
    const Followers *followers = &copying->followers[target.index - copying->first];
    const bool follows =
        kiln_channel_morphs(channel, &target) ? !followers->lacks_mesh : copying->following == FOLLOW_ALL;
    return follows && followers->count ? followers : NULL;
}

static void copy_in_clip(const Document *document, const Copying *copying, Animation *animation) {
    size_t room = animation->channel_count;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const Followers *followers = followers_of(copying, &animation->channels[c]);
        room += followers ? followers->count : 0;
    }
    Channel *channels =
        room > animation->channel_count ? KILN_ALLOC(kiln_document_arena(document), Channel, room) : NULL;
    if (!channels) {
        return;
    }
    uint32_t count = animation->channel_count;
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const Followers *followers = followers_of(copying, &animation->channels[c]);
        channels[c] = animation->channels[c];
        for (uint32_t i = 0; followers && i < followers->count; i++) {
            Channel *copy = i == 0 && copying->following == FOLLOW_WEIGHTS_INSTEAD ? &channels[c] : &channels[count++];
            *copy = kiln_clone_channel(document->storage, &animation->channels[c]);
            kiln_channel_retarget(document, copy, followers->items[i]);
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

void kiln_copy_channels(Document *document, Kind kind, const Followers *followers, uint32_t count,
                        Following following) {
    copy_in_clips(document, &(Copying){kind, followers, 0, count, following});
}

void kiln_share_weight_channels(Document *document, const uint32_t *nodes, uint32_t count) {
    Followers followers = {.count = count};
    memcpy(followers.items, nodes, count * sizeof *nodes);
    copy_in_clips(document, &(Copying){KIND_NODE, &followers, nodes[0], 1, FOLLOW_WEIGHTS_INSTEAD});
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
