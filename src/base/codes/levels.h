// The diagnostics of levels of detail.
#pragma once

// clang-format off
#define KILN_LEVELS_CODES(CODE) \
    CODE(LOD_STALLED, WARNING, "Ask for other ratios, raise --lod-error, or give the mesh fewer seams.") \
    CODE(LOD_FILE_STALE, WARNING, "Delete it, and any with a higher number.") \
    CODE(LOD_SCOPE_CHANGED, NOTE, "Nothing.") \
    CODE(LOD_SKIPPED, NOTE, "Nothing.")
// clang-format on
