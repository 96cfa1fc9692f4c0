// The diagnostics of levels of detail.
#pragma once

// clang-format off
#define KILN_LEVELS_CODES(CODE) \
    CODE(LOD_STALLED, NOTE, "Ask for other ratios, or raise --lod-error.") \
    CODE(LOD_IMPORTANCE_MISSING, WARNING, "Name the attribute as the file does, such as _IMPORTANCE or COLOR_1, and check that it is exported.") \
    CODE(LOD_FILE_STALE, WARNING, "Delete the file, unless it is meant to be a level of the output.") \
    CODE(LOD_FILE_REMOVED, NOTE, "No action is needed.") \
    CODE(LOD_SCOPE_CHANGED, NOTE, "No action is needed.") \
    CODE(LOD_SKIPPED, NOTE, "No action is needed.")
// clang-format on
