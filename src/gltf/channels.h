// Makes new nodes and meshes follow the animation of the ones that they stand for.
#pragma once

#include "gltf/references.h"
#include "options/settings.h"

typedef struct Followers {
    uint32_t items[KILN_MAX_LEVELS + 1];
    uint32_t count;
    bool lacks_mesh; // and so has no weights to animate
} Followers;

typedef enum Following {
    FOLLOW_WEIGHTS_INSTEAD, // morph weights only, which the leader no longer has
    FOLLOW_ALL,
} Following;

// Whether the channel, whose target this is, animates morph weights.
bool kiln_channel_morphs(const Channel *channel, const PointerTarget *target);
// For each node, whether a clip animates anything of it but its morph weights. Check the arena before use.
bool *kiln_find_moved(const Document *document, Arena *arena);
// Makes all the nodes follow the morph weights of the first. Check the document's arena.
void kiln_share_weight_channels(Document *document, const uint32_t *nodes, uint32_t count);
// `followers` has an entry for each of the first `count` objects of `kind`. Check the document's arena.
void kiln_copy_channels(Document *document, Kind kind, const Followers *followers, uint32_t count, Following following);

typedef bool ChannelTest(const void *context, const Channel *channel);

// Keeps the channels that pass the test, their tracks, and the clips that still have any. Check `scratch` afterwards.
void kiln_keep_channels(Document *document, ChannelTest *keeps, const void *context, Arena *scratch);
