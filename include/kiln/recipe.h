// Assets from Lua recipes, which docs/recipes.md describes.
#ifndef KILN_RECIPE_H
#define KILN_RECIPE_H

#include <kiln/parts.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_recipe_options {
    kiln_strings parameters;    // none; each is "key=value"
    uint64_t seed;              // 0
    double time_limit;          // 30 seconds
    uint64_t memory_limit;      // 1 GiB, in bytes
    kiln_numbers coverage;      // none, which is the recipe's; the rest are as in kiln_compile_options
    kiln_sheet_binding binding; // KILN_SHEET_EMBEDDED
    kiln_lod_style lod_style;   // KILN_LOD_STYLE_MSFT
    bool keep_parts;            // false
    bool animations;            // false
} kiln_recipe_options;

KILN_API void kiln_recipe_options_init(kiln_recipe_options *options);

// Runs a recipe and compiles its parts, or sets `*document` to NULL. Either way, the report's "recipeFiles" table has
// the "path" of each file that was read.
KILN_API kiln_status kiln_read_recipe(kiln_context *context, const char *path, const kiln_recipe_options *options,
                                      kiln_document **document, kiln_report *report);

// What `kiln build` does: a recipe in, and a .glb, a .gltf or a folder out. It adds a report for the file. A style or
// coverage of levels that `bake_options` or its profile gives counts for the recipe's own levels too.
KILN_API kiln_status kiln_build_file(kiln_context *context, const char *recipe, const char *output,
                                     const kiln_recipe_options *recipe_options, const kiln_bake_options *bake_options,
                                     kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
