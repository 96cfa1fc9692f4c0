// What the file of a lower level leaves out.
#pragma once

#include "gltf/document.h"

typedef bool ChannelTest(const void *context, const Channel *channel);

// Keeps the channels that pass the test, their tracks, and the clips that still have any. Check `scratch` afterwards.
void kiln_keep_channels(Document *document, ChannelTest *keeps, const void *context, Arena *scratch);
// Lights, cameras, colliders and engine hints are only in level 0's file, which a game keeps loaded. Their nodes stay,
// empty, so that all the files are numbered alike. False when memory runs out.
bool kiln_drop_components(const Document *whole, Document *level);
