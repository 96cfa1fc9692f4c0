// Findings in the container, the JSON and the images.
#pragma once

// clang-format off
#define KILN_STRUCTURE_FINDINGS(FINDING) \
    FINDING(SCENE_ROOTS_INVALID, ERROR, FORMAT, LOSSLESS, "List only nodes without a parent in a scene, each once.") \
    FINDING(IMAGE_UNKNOWN, ERROR, FORMAT, BLOCKING, "Save the image again as PNG, JPEG or WebP.") \
    FINDING(IMAGE_MISPLACED, ERROR, FORMAT, LOSSLESS, "Refer to it through KHR_texture_basisu, or the extension of its format.")
// clang-format on
