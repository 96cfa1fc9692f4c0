// How charts are to be packed.
#pragma once

#include "atlas/atlas.h"

#include <kiln/kiln.h>

// Leaves `simd` to the caller.
static inline AtlasSettings kiln_atlas_settings(const kiln_bake_options *options) {
    const uint32_t size = KILN_MAX(options->lightmap_size, options->lightmap_min_size);
    return (AtlasSettings){.size = size ? size : 1024,
                           .density = options->lightmap_density,
                           .padding = options->lightmap_padding,
                           .effort = options->lightmap_effort,
                           .block_align = options->lightmap_block_align,
                           .may_grow = !options->lightmap_size && options->lightmap_density == 0};
}
