// The diagnostics of optimising, quantising and resampling.
#pragma once

// clang-format off
#define KILN_PACKING_CODES(CODE) \
    CODE(TRACKS_REMOVED, NOTE, "If the game needs those tracks, name their nodes with --skip GLOB.") \
    CODE(CLIPS_SKIPPED, NOTE, "Repair the tracks, or pass --drop-extension NAME.") \
    CODE(TRIANGLES_DROPPED, NOTE, "To keep those triangles, pass --no-optimize.") \
    CODE(MESH_KEPT, NOTE, "To have the mesh processed, remove the extension with --drop-extension NAME.") \
    CODE(QUANTIZE_KEPT, NOTE, "To have the mesh quantised, split it, or raise --quantize-error if that is the cause.")
// clang-format on
