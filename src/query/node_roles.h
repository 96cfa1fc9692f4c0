// The nodes that geometry passes leave alone.
#pragma once

#include "gltf/hierarchy.h"

typedef enum Skip {
    SKIP_NONE,
    SKIP_NAMED,     // it or an ancestor matches a pattern
    SKIP_COLLISION, // it or its mesh is named as engines name collision shapes
} Skip;

// NULL is not.
bool kiln_is_collision_name(const char *name);
// One for each node. Check the arena before use.
Skip *kiln_find_skipped(const Document *document, const Hierarchy *hierarchy, TextList patterns, Arena *arena);
