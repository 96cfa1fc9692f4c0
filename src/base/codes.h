// Every diagnostic: its code, its severity, and what to do about it. Codes are stable; the manual lists them.
#pragma once

#include "base/codes/cache.h"
#include "base/codes/parts.h"
#include "base/codes/recipe.h"
#include "base/codes/scene.h"
#include "base/codes/trim.h"
#include "base/findings/data.h"
#include "base/findings/limits.h"
#include "base/findings/structure.h"

// What `kiln check` looks for: FINDING(code, severity, area, remedy, what to do about it).
#define KILN_FINDINGS(FINDING) KILN_STRUCTURE_FINDINGS(FINDING) KILN_DATA_FINDINGS(FINDING) KILN_LIMIT_FINDINGS(FINDING)

// clang-format off
#define KILN_CODES(CODE) \
    KILN_SCENE_CODES(CODE) KILN_PARTS_CODES(CODE) KILN_TRIM_CODES(CODE) KILN_RECIPE_CODES(CODE) \
    KILN_CACHE_CODES(CODE) \
    CODE(BAD_OPTION, ERROR, "Correct the option.") \
    CODE(OUT_OF_MEMORY, ERROR, "Free some memory, or lower --jobs.") \
    CODE(CANCELLED, ERROR, "Run it again.") \
    CODE(FILE_UNREADABLE, ERROR, "Check the path and its permissions.") \
    CODE(FILE_UNWRITABLE, ERROR, "Check the output path, its permissions and the free space.") \
    CODE(NO_INPUT, ERROR, "Name a .glb or .gltf file, or a folder that holds some.") \
    CODE(OUTPUT_CLASH, ERROR, "Rename one of the inputs, or bake them into different folders.") \
    CODE(OUTPUT_IS_INPUT, ERROR, "Choose another output.") \
    CODE(NOT_GLTF, ERROR, "Export the model as glTF 2.0.") \
    CODE(LFS_POINTER, ERROR, "Run `git lfs pull` to get the real file.") \
    CODE(VERSION_UNSUPPORTED, ERROR, "Export the model as glTF 2.0.") \
    CODE(GLB_DAMAGED, ERROR, "Download or export the file again.") \
    CODE(JSON_INVALID, ERROR, "Mend the JSON at that place, or export the file again.") \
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
    CODE(IMAGE_UNREADABLE, ERROR, "Save the image again as PNG, JPEG or WebP.") \
    CODE(LIGHTMAP_TOO_SMALL, ERROR, "Raise --lightmap-size, or lower --lightmap-padding or --lightmap-density.") \
    CODE(NOT_IN_FILE, ERROR, "Choose one that the file has.") \
    CODE(SCALE_OVERFLOWS, ERROR, "Choose a --scale nearer to 1.") \
    CODE(LIBRARY_MISSING, ERROR, "Install Embree.") \
    CODE(TEXT_REPAIRED, WARNING, "Save the file as UTF-8.") \
    CODE(HIDDEN_FAULT, WARNING, "Export the model without compression, or with more bits.") \
    CODE(EXTENSION_URI, WARNING, "Copy that file beside the output.") \
    CODE(TEXTURE_UNDECODED, WARNING, "Save the image again as PNG, JPEG or WebP.") \
    CODE(LOD_STALLED, WARNING, "Ask for other ratios, raise --lod-error, or give the mesh fewer seams.") \
    CODE(LOD_FILE_STALE, WARNING, "Delete it, and any with a higher number.") \
    CODE(ATTRIBUTE_REPLACED, WARNING, "Name another with --ao-attribute to keep it.") \
    CODE(AO_BURIED, WARNING, "Leave what encloses them out with --skip GLOB, or lower --ao-distance.") \
    CODE(SCALE_INCOMPLETE, WARNING, "Scale them in the tool that wrote them, or pass --drop-extension NAME.") \
    CODE(NO_LEAVES, WARNING, "Name the leaves' materials with --leaves GLOB, or leave out --foliage.") \
    CODE(IMPOSTOR_SKIPPED, WARNING, "Bake the original file, or leave out --impostor.") \
    CODE(SOCKETS_UNLISTED, WARNING, "Correct the transforms of that node and of those above it.") \
    CODE(NOTHING_TO_DRAW, WARNING, "Check that the scene has nodes with triangle meshes.") \
    CODE(EXTENSION_OPAQUE, NOTE, "Nothing, or pass --drop-extension NAME if the engine does not use it.") \
    CODE(EXTENSION_DROPPED, NOTE, "Nothing.") \
    CODE(MIME_TYPE_CORRECTED, NOTE, "Nothing.") \
    CODE(TRACKS_REMOVED, NOTE, "If the game needs those tracks, name their nodes with --skip GLOB.") \
    CODE(CLIPS_SKIPPED, NOTE, "Repair the tracks, or pass --drop-extension NAME.") \
    CODE(UNUSED_DATA_REMOVED, NOTE, "Nothing.") \
    CODE(COMPRESSION_UNDONE, NOTE, "Pass --compress, with --quantize for the smallest file, if the engine can load them.") \
    CODE(PRUNED, NOTE, "Nothing, or pass --keep GLOB to spare nodes.") \
    CODE(PRUNE_SKIPPED, NOTE, "Nothing, or give the file a scene, or pass --drop-extension NAME.") \
    CODE(BUFFERS_MERGED, NOTE, "Move that data to a node or to the asset.") \
    CODE(TRIANGLES_DROPPED, NOTE, "Nothing, or pass --no-optimize to keep them.") \
    CODE(MESH_KEPT, NOTE, "Nothing, or pass --drop-extension NAME to have it processed.") \
    CODE(QUANTIZE_KEPT, NOTE, "Nothing, or split the mesh, or raise --quantize-error if that is the cause.") \
    CODE(TEXTURE_KEPT, NOTE, "Nothing.") \
    CODE(FALLBACK_DROPPED, NOTE, "Nothing.") \
    CODE(TEXTURE_RESIZED, NOTE, "Nothing.") \
    CODE(LIGHTMAP_SKIPPED, NOTE, "Nothing.") \
    CODE(UV_SET_MOVED, NOTE, "Nothing, unless the engine reads only two UV sets.") \
    CODE(UV_SET_REPLACED, NOTE, "Nothing.") \
    CODE(AO_SKIPPED, NOTE, "Nothing, or bake the original file to change the result.") \
    CODE(CANOPY_SKIPPED, NOTE, "Nothing, or bake the original file to change the result.") \
    CODE(COLORS_ARE_DATA, NOTE, "Nothing if a foliage shader draws it; otherwise pass --ao-attribute _FOLIAGE.") \
    CODE(MERGE_SKIPPED, NOTE, "Nothing, or pass --drop-extension if an unknown extension is the cause.") \
    CODE(LOD_SCOPE_CHANGED, NOTE, "Nothing.") \
    CODE(LOD_SKIPPED, NOTE, "Nothing.")
// clang-format on

typedef enum Severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

typedef enum Area {
    AREA_NONE, // not a finding
    AREA_FORMAT,
    AREA_LIMIT,
    AREA_BUDGET,
    AREA_ADVICE,
} Area;

typedef enum Remedy {
    REMEDY_NONE, // not a finding
    REMEDY_BLOCKING,
    REMEDY_LOSSLESS,
    REMEDY_LOSSY,
    REMEDY_ADVICE,
} Remedy;

typedef enum Code {
#define KILN_CODE_ENUMERATOR(name, ...) CODE_##name,
    KILN_CODES(KILN_CODE_ENUMERATOR) KILN_FINDINGS(KILN_CODE_ENUMERATOR)
#undef KILN_CODE_ENUMERATOR
} Code;
