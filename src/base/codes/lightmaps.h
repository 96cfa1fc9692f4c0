// The diagnostics of lightmap UVs.
#pragma once

// clang-format off
#define KILN_LIGHTMAPS_CODES(CODE) \
    CODE(LIGHTMAP_TOO_SMALL, ERROR, "Raise --lightmap-size, or lower --lightmap-padding or --lightmap-density.") \
    CODE(LIGHTMAP_SKIPPED, NOTE, "Nothing.") \
    CODE(LIGHTMAP_ENLARGED, NOTE, "Give the engine's lightmap that size, or leave foliage out with --skip.") \
    CODE(LIGHTMAP_DENSITY_REDUCED, NOTE, "Nothing; or leave a backdrop out with --skip, or ask for one density with --lightmap-density.") \
    CODE(UV_SET_MOVED, NOTE, "Nothing, unless the engine reads only two UV sets.") \
    CODE(UV_SET_REPLACED, NOTE, "Nothing.")
// clang-format on
