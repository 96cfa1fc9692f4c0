// A smaller skin, in which minor joints have folded into their nearest kept ancestor.
#pragma once

#include "base/text.h"
#include "query/skinning/poses.h"

typedef struct Folding {
    const uint32_t
        *table;   // for each joint, the joint of the smaller skin that takes its weight; KILN_NONE if it has none
    Indices kept; // for each joint of the smaller skin, its number in the full one
} Folding;

// `meshes` are all that the skin deforms. Joints that match `protected_names` stay. Check the arena before use.
Folding kiln_folding_plan(const Document *document, uint32_t skin, const Poses *poses, Indices meshes,
                          kiln_strings protected_names, Arena *arena);

// Adds the smaller skin, and returns its index. Check the document's arena.
uint32_t kiln_folding_add_skin(Document *document, uint32_t index, const Folding *folding, const char *name);
