// What every pass that builds a chain for a whole scene needs.
#pragma once

#include "gltf/document.h"

// Parents come first. `items` has room for every node. The roots must be distinct, and have no parents.
Indices kiln_nodes_below(const Document *document, Indices roots, uint32_t *items);
// The name for a new root above `nodes`, which none of them has. NULL when the document's arena fails.
const char *kiln_root_name(const Document *document, const Scene *scene, Indices nodes);
// Check the document's arena.
void kiln_append_nodes(const Document *document, Indices *list, const uint32_t *added, uint32_t count);
// The share of the screen's height below which an object of this size, in metres, is not drawn.
static inline double kiln_default_cull(double size) {
    return size >= 10 ? 0.002 : 0.01;
}
