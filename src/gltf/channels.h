// Finds what clips animate, gives copies of objects the channels of their originals, and removes channels.
#pragma once

#include "base/buckets.h"
#include "gltf/references.h"

enum {
    KILN_MAX_COPIES = 9
};

// The objects that stand for one original, such as the levels of a node.
typedef struct Copies {
    uint32_t items[KILN_MAX_COPIES];
    uint32_t count;
    bool lacks_mesh; // and so has no weights to animate
} Copies;

typedef enum CopyMode {
    MOVE_WEIGHT_CHANNELS, // only morph weights, which the original no longer has
    COPY_ALL_CHANNELS,
} CopyMode;

// Whether the channel, whose target this is, animates morph weights.
bool kiln_channel_morphs(const Channel *channel, const PointerTarget *target);
// For each object of `kind`, whether a clip animates anything of it. Check the arena before use.
bool *kiln_find_animated(const Document *document, Kind kind, bool ignores_weights, Arena *arena);
// Makes all the nodes follow the morph weights of the first. Check the document's arena.
void kiln_copy_weight_channels(Document *document, const uint32_t *nodes, uint32_t count);
// `copies` has an entry for each of the first `count` objects of `kind`. Check the document's arena.
void kiln_copy_channels(Document *document, Kind kind, const Copies *copies, uint32_t count, CopyMode mode);
// The same for any number of copies of each mesh, with all their channels.
void kiln_copy_mesh_channels(Document *document, const Buckets *copies, uint32_t count);

typedef bool ChannelTest(const void *context, const Channel *channel);

// Keeps the channels that pass the test, their tracks, and the clips that still have any. Check `scratch` afterwards.
void kiln_keep_channels(Document *document, ChannelTest *keeps, const void *context, Arena *scratch);
