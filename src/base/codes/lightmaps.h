// The diagnostics of lightmap UVs.
#pragma once

// clang-format off
#define KILN_LIGHTMAPS_CODES(CODE) \
    CODE(LIGHTMAP_TOO_SMALL, ERROR, "Raise --lightmap-size, or lower --lightmap-padding or --lightmap-density.") \
    CODE(LIGHTMAP_SKIPPED, NOTE, "No action is needed.") \
    CODE(LIGHTMAP_ENLARGED, NOTE, "Bake the engine's lightmap at the new size, or leave foliage out with --skip.") \
    CODE(LIGHTMAP_DENSITY_REDUCED, NOTE, "If that is unwanted, leave the backdrop out with --skip, or ask for one density with --lightmap-density.") \
    CODE(LIGHTMAP_LEVEL_STRAYS, WARNING, "Use a level that is closer to level 0 in shape, or leave foliage out with --skip.") \
    CODE(UV_SETS_FULL, WARNING, "Put the material's textures on one UV set, or use an existing set for the lightmap if it has no overlaps.") \
    CODE(UV_SET_MOVED, NOTE, "Point your own shaders at the new set. If the engine samples only two sets, pass its --profile.") \
    CODE(UV_SET_REPLACED, NOTE, "No action is needed.")
// clang-format on
