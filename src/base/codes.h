// Every diagnostic: its code, its severity, and what to do about it. Codes are stable; the manual lists them.
#pragma once

#include "base/codes/cache.h"
#include "base/codes/levels.h"
#include "base/codes/lightmaps.h"
#include "base/codes/nodes.h"
#include "base/codes/packing.h"
#include "base/codes/parts.h"
#include "base/codes/pictures.h"
#include "base/codes/reading.h"
#include "base/codes/recipe.h"
#include "base/codes/scene.h"
#include "base/codes/shading.h"
#include "base/codes/textures.h"
#include "base/codes/trim.h"
#include "base/findings/data.h"
#include "base/findings/limits.h"
#include "base/findings/structure.h"

// What `kiln check` looks for: FINDING(code, severity, area, remedy, what to do about it).
#define KILN_FINDINGS(FINDING) KILN_STRUCTURE_FINDINGS(FINDING) KILN_DATA_FINDINGS(FINDING) KILN_LIMIT_FINDINGS(FINDING)

// clang-format off
#define KILN_CODES(CODE) \
    KILN_SCENE_CODES(CODE) KILN_PARTS_CODES(CODE) KILN_TRIM_CODES(CODE) KILN_RECIPE_CODES(CODE) \
    KILN_CACHE_CODES(CODE) KILN_READING_CODES(CODE) KILN_TEXTURES_CODES(CODE) KILN_NODES_CODES(CODE) \
    KILN_LEVELS_CODES(CODE) KILN_LIGHTMAPS_CODES(CODE) KILN_SHADING_CODES(CODE) KILN_PICTURES_CODES(CODE) \
    KILN_PACKING_CODES(CODE) \
    CODE(BAD_OPTION, ERROR, "Correct the option.") \
    CODE(OUT_OF_MEMORY, ERROR, "Free some memory, or lower --jobs.") \
    CODE(CANCELLED, ERROR, "Run it again.") \
    CODE(FILE_UNREADABLE, ERROR, "Check the path and its permissions.") \
    CODE(FILE_UNWRITABLE, ERROR, "Check the output path, its permissions and the free space.") \
    CODE(NO_INPUT, ERROR, "Name a .glb or .gltf file, or a folder that holds some.") \
    CODE(NOT_IN_PROJECT, ERROR, "To bake the file on its own, give --output as well.") \
    CODE(RULE_UNMATCHED, WARNING, "Correct the glob: globs start at the project file's folder, and **/ is any depth.") \
    CODE(OUTPUT_CLASH, ERROR, "Rename one of the inputs, or bake them into different folders.") \
    CODE(OUTPUT_IS_INPUT, ERROR, "Choose another output.") \
    CODE(LIBRARY_MISSING, ERROR, "Install Embree.") \
    CODE(SOCKETS_UNLISTED, WARNING, "Correct the transforms of that node and of those above it.")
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
