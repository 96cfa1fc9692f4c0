// Puts levels into the node hierarchy.
#pragma once

#include "passes/lod/levels.h"

// `levels_of_node` has an entry for each node, NULL where it gets none. False when memory runs out.
bool kiln_lay_out_levels(Document *document, const MeshLevels *const *levels_of_node);
