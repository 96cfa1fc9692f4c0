// Findings against an engine's limits and a project's budgets, and advice.
#pragma once

// clang-format off
#define KILN_LIMIT_FINDINGS(FINDING) \
    FINDING(TOO_MANY_JOINTS, ERROR, LIMIT, LOSSY, "Bake with --fix, which folds the least influential joints into their ancestors.") \
    FINDING(TOO_MANY_MORPH_TARGETS, ERROR, LIMIT, BLOCKING, "Remove shape keys in the modelling tool, or split the mesh.") \
    FINDING(MORPH_KEYS_UNSUPPORTED, ERROR, LIMIT, LOSSLESS, "Bake with --fix, which stores the morph weights as floats.") \
    FINDING(UV_SET_UNSUPPORTED, ERROR, LIMIT, LOSSLESS, "Bake with --fix, which moves the UVs to a set that no texture reads; if there is none, use fewer sets.") \
    FINDING(TOO_MANY_LEVELS, ERROR, LIMIT, BLOCKING, "Bake the source again with this profile, or with fewer levels.") \
    FINDING(INSTANCED_LEVELS_UNSUPPORTED, ERROR, LIMIT, BLOCKING, "Bake the source again with this profile, or make each instance a node.") \
    FINDING(TEXTURE_TOO_LARGE, ERROR, LIMIT, LOSSY, "Bake with --fix, which shrinks the image, or raise --max-size.") \
    FINDING(IMAGE_FORMAT_UNSUPPORTED, ERROR, LIMIT, LOSSLESS, "Bake with --fix, which converts JPEG, WebP and KTX2. Save an image of any other format as PNG.") \
    FINDING(EXTENSION_UNSUPPORTED, ERROR, LIMIT, BLOCKING, "Export the model without the extension, or bake with --drop-extension NAME.") \
    FINDING(COMPRESSION_UNSUPPORTED, ERROR, LIMIT, LOSSLESS, "Bake the file without --compress, which stores the geometry uncompressed.") \
    FINDING(EXTENSION_IGNORED, WARNING, LIMIT, ADVICE, "Check that the model looks right without the extension, or add a plug-in to the engine.") \
    FINDING(OVER_TRIANGLE_BUDGET, ERROR, BUDGET, BLOCKING, "Simplify the model, or ship a lower level from --lod with --lod-style files.") \
    FINDING(OVER_DRAW_CALL_BUDGET, ERROR, BUDGET, BLOCKING, "Join meshes that share a material, or use fewer materials.") \
    FINDING(OVER_TEXTURE_BUDGET, ERROR, BUDGET, BLOCKING, "Bake with --ktx2, or with a smaller --max-size.") \
    FINDING(SIZE_IMPLAUSIBLE, WARNING, ADVICE, ADVICE, "If the unit is wrong, bake with --scale: glTF is in metres.") \
    FINDING(NODE_NAME_REPEATED, NOTE, ADVICE, ADVICE, "Give each node a name of its own, as engines find nodes by name or rename duplicates.") \
    FINDING(JOINT_NAME_SHADOWED, WARNING, ADVICE, ADVICE, "Rename the node, so that clips that bind by name do not move it in place of the joint.") \
    FINDING(PNG_HEAVY, NOTE, ADVICE, ADVICE, "Bake with --ktx2, or save the image as JPEG.") \
    FINDING(LIGHTMAP_OVERLAPS, WARNING, ADVICE, ADVICE, "If these are lightmap UVs, bake with --lightmap-uv to replace them.") \
    FINDING(LIGHTMAP_TIGHT, NOTE, ADVICE, ADVICE, "Use a larger lightmap, or bake with --lightmap-uv, which leaves padding.")
// clang-format on
