// The diagnostics of reading a model.
#pragma once

// clang-format off
#define KILN_READING_CODES(CODE) \
    CODE(NOT_GLTF, ERROR, "Export the model as glTF 2.0.") \
    CODE(LFS_POINTER, ERROR, "Run `git lfs pull` to get the real file.") \
    CODE(VERSION_UNSUPPORTED, ERROR, "Export the model as glTF 2.0.") \
    CODE(GLB_DAMAGED, ERROR, "Download or export the file again.") \
    CODE(JSON_INVALID, ERROR, "Correct the JSON at that place, or export the file again.") \
    CODE(LIMIT_EXCEEDED, ERROR, "Split the asset into smaller files.") \
    CODE(PROPERTY_INVALID, ERROR, "Correct the property, or export the file again.") \
    CODE(REFERENCE_INVALID, ERROR, "Correct the index, or export the file again.") \
    CODE(RANGE_INVALID, ERROR, "Check that the .gltf and its .bin come from the same export.") \
    CODE(HIERARCHY_INVALID, ERROR, "Give each node at most one parent, and remove the loop.") \
    CODE(DATA_INCONSISTENT, ERROR, "Export the file again.") \
    CODE(POSITION_NOT_FINITE, ERROR, "Delete or move that vertex in the modelling tool.") \
    CODE(COMPRESSION_DAMAGED, ERROR, "Compress the original model again.") \
    CODE(URI_REFUSED, ERROR, "Move the file beside the model, or allow its folder with --root DIR.") \
    CODE(RESOURCE_MISSING, ERROR, "Put the file where the model expects it, or correct the URI.") \
    CODE(EXTENSION_REQUIRED, ERROR, "Pass --keep-extension NAME to carry it through untouched, or --drop-extension NAME to remove it.") \
    CODE(EXTENSION_NEEDED, ERROR, "Keep the extension, or convert the textures with --ktx2.") \
    CODE(TEXT_REPAIRED, WARNING, "Correct the text, which may have been cut inside a character.") \
    CODE(EXTENSION_URI, WARNING, "Copy that file beside the output.") \
    CODE(MODEL_SKIPPED, WARNING, "Export the model as glTF 2.0, or leave it out with an exclude rule in kiln.json.") \
    CODE(EXTENSION_OPAQUE, NOTE, "If the engine does not use the extension, remove it with --drop-extension NAME.") \
    CODE(EXTENSION_DROPPED, NOTE, "No action is needed.") \
    CODE(MIME_TYPE_CORRECTED, NOTE, "No action is needed.") \
    CODE(HIDDEN_FAULT, NOTE, "To keep the fault from coming back, correct the data in the modelling tool.") \
    CODE(IMAGE_CONVERTED, NOTE, "No action is needed.") \
    CODE(UNUSED_DATA_REMOVED, NOTE, "No action is needed.") \
    CODE(COMPRESSION_UNDONE, NOTE, "If the engine has a meshopt decoder, pass --compress, and --quantize too for the smallest file.") \
    CODE(BUFFERS_MERGED, NOTE, "If the game needs the buffer's name or extras, move them to a node or to the asset.")
// clang-format on
