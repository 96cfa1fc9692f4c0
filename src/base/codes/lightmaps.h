// The diagnostics of lightmap UVs.
#pragma once

// clang-format off
#define KILN_LIGHTMAPS_CODES(CODE) \
    CODE(LIGHTMAP_TOO_SMALL, ERROR, "Raise --lightmap-size, or lower --lightmap-padding or --lightmap-density.") \
    CODE(LIGHTMAP_SKIPPED, NOTE, "Nothing.") \
    CODE(LIGHTMAP_ENLARGED, NOTE, "Give the engine's lightmap that size, or leave foliage out with --skip.") \
    CODE(LIGHTMAP_DENSITY_REDUCED, NOTE, "Nothing; or leave a backdrop out with --skip, or ask for one density with --lightmap-density.") \
    CODE(UV_SETS_FULL, WARNING, "Let the engine use that set for its lightmap if it has no overlaps, or put the material's textures on one UV set.") \
    CODE(UV_SET_MOVED, NOTE, "Point any shader of your own at the new set. Give the engine's --profile if it samples only two.") \
    CODE(UV_SET_REPLACED, NOTE, "Nothing.")
// clang-format on
