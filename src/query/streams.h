// Vertex attributes as the floats that algorithms take.
#pragma once

#include "gltf/document.h"

// `width` finite floats for each element: a missing component is 1, and one that is not finite is 0. NULL for
// KILN_NONE, or when memory runs out, which marks the arena.
const float *kiln_stream_read(const Document *document, uint32_t accessor, size_t width, Arena *arena);
