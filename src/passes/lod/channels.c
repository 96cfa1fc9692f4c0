#include "passes/lod/channels.h"

#include "gltf/clone.h"
#include "gltf/references.h"

#include <string.h>

typedef struct Copying {
    Kind kind;
    const Followers *followers;
    uint32_t count;
    Following following;
} Copying;

// NULL when the channel has none.
static const Followers *followers_of(const Copying *copying, const Channel *channel) {
    PointerTarget target;
    if (!kiln_channel_pointer(channel, &target) || target.kind != copying->kind || target.index >= copying->count ||
        copying->followers[target.index].count == 0) {
        return NULL;
    }
    const bool morphs =
        target.property ? kiln_text_starts(target.property, "/weights") : !strcmp(channel->path, "weights");
    return (morphs ? !copying->followers[target.index].lacks_mesh : copying->following == FOLLOW_ALL)
               ? &copying->followers[target.index]
               : NULL;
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

void kiln_copy_channels(Document *document, Kind kind, const Followers *followers, uint32_t count,
                        Following following) {
    for (uint32_t a = 0; !kiln_document_arena(document)->failed && a < document->animations.count; a++) {
        copy_in_clip(document, &(Copying){kind, followers, count, following}, &document->animations.items[a]);
    }
}
