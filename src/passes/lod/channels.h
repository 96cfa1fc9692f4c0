// Makes new nodes and meshes follow the animation of the ones that they stand for.
#pragma once

#include "gltf/document.h"
#include "passes/settings.h"

typedef struct Followers {
    uint32_t items[KILN_MOST_LEVELS + 1];
    uint32_t count;
    bool lacks_mesh; // and so has no weights to animate
} Followers;

typedef enum Following {
    FOLLOW_WEIGHTS_INSTEAD, // morph weights only, which the leader no longer has
    FOLLOW_ALL,
} Following;

// `followers` has an entry for each of the first `count` objects of `kind`. Check the document's arena.
void kiln_copy_channels(Document *document, Kind kind, const Followers *followers, uint32_t count, Following following);
