// The diagnostics of optimising, quantising and resampling.
#pragma once

// clang-format off
#define KILN_PACKING_CODES(CODE) \
    CODE(TRACKS_REMOVED, NOTE, "If the game needs those tracks, name their nodes with --skip GLOB.") \
    CODE(CLIPS_SKIPPED, NOTE, "Repair the tracks, or pass --drop-extension NAME.") \
    CODE(TRIANGLES_DROPPED, NOTE, "Nothing, or pass --no-optimize to keep them.") \
    CODE(MESH_KEPT, NOTE, "Nothing, or pass --drop-extension NAME to have it processed.") \
    CODE(QUANTIZE_KEPT, NOTE, "Nothing, or split the mesh, or raise --quantize-error if that is the cause.")
// clang-format on
