// Findings in the container, the JSON and the images.
#pragma once

// clang-format off
#define KILN_STRUCTURE_FINDINGS(FINDING) \
    FINDING(CONTAINER_MALFORMED, ERROR, FORMAT, LOSSLESS, "Write the file again, as plain UTF-8 in aligned chunks.") \
    FINDING(URI_WRONG, ERROR, FORMAT, LOSSLESS, "Spell the URI as the file is named, percent-encoded, or embed the data.") \
    FINDING(NOT_PORTABLE, WARNING, FORMAT, LOSSLESS, "Write the file again, in the form that every reader accepts.") \
    FINDING(LAYOUT_INVALID, ERROR, FORMAT, LOSSLESS, "Pack the data again, aligned, with a buffer view for each kind of use.") \
    FINDING(ENTRY_EMPTY, ERROR, FORMAT, LOSSLESS, "Leave out what is null or empty.") \
    FINDING(ENTRY_REPEATED, ERROR, FORMAT, LOSSLESS, "List each entry once.") \
    FINDING(VALUE_INVALID, ERROR, FORMAT, LOSSY, "Give the property a value that glTF allows.") \
    FINDING(VALUE_UNKNOWN, WARNING, FORMAT, LOSSY, "Use one of the values that glTF lists.") \
    FINDING(DECLARATION_WRONG, ERROR, FORMAT, LOSSLESS, "State the version as 2.0, and list each extension as used and, if need be, required.") \
    FINDING(MIME_TYPE_WRONG, ERROR, FORMAT, LOSSLESS, "State the MIME type that the data really has.") \
    FINDING(SCENE_ROOTS_INVALID, ERROR, FORMAT, LOSSY, "List only nodes without a parent in a scene, each once.") \
    FINDING(JOINTS_SCATTERED, ERROR, FORMAT, LOSSY, "Put a skin's joints under one node, in the scene that draws it.") \
    FINDING(SKELETON_INVALID, ERROR, FORMAT, LOSSLESS, "Set the skeleton to a node above all the joints, or leave the property out.") \
    FINDING(CHANNEL_INVALID, ERROR, FORMAT, LOSSY, "Give each channel a target of its own that can be animated.") \
    FINDING(MATRIX_ANIMATED, ERROR, FORMAT, LOSSLESS, "Give an animated node a translation, rotation and scale.") \
    FINDING(LOD_CHAIN_INVALID, ERROR, FORMAT, LOSSY, "List each level once, outside the scene, with descending coverage.") \
    FINDING(IMAGE_UNKNOWN, ERROR, LIMIT, BLOCKING, "Save the image again as PNG, JPEG or WebP.") \
    FINDING(IMAGE_FOREIGN, ERROR, FORMAT, LOSSLESS, "Save the image as PNG, or bake the file, which converts it.") \
    FINDING(IMAGE_INVALID, ERROR, FORMAT, BLOCKING, "Make the image again from its source.") \
    FINDING(IMAGE_MISPLACED, ERROR, FORMAT, LOSSLESS, "Refer to the image through the extension for its format, such as KHR_texture_basisu.") \
    FINDING(KTX2_COLOR_SPACE_WRONG, ERROR, FORMAT, LOSSY, "Encode colour as sRGB with BT.709 primaries, and data as linear with none.")
// clang-format on
