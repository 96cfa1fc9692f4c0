// EXT_meshopt_compression: how each accessor is packed, and the packing of the views that hold them.
#pragma once

#include "gltf/references.h"
#include "gltf/write/layout.h"

typedef struct PackingPlan {
    const uint32_t *order;    // of the accessors, with those of one meaning together
    const bool *is_triangles; // for each, whether it may be packed as a list of triangles
} PackingPlan;

// Check the arena before use.
PackingPlan kiln_packing_plan(const Document *document, Arena *arena);

ViewCodec kiln_codec_of_accessor(const Accessor *accessor, Usage usage, bool is_triangles);
ViewCodec kiln_codec_of_elements(uint32_t size);

// Encodes each group that has a codec, and keeps the results that make the file smaller.
bool kiln_pack_groups(const Work *work, MeshoptEncoder *encode, FileLayout *layout);
