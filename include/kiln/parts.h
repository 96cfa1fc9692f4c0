// Assets as named, ordered lists of parts, compiled to documents. In metres, with Z up and +X front; angles are in
// degrees.
//
// The setters copy what they are given, and accept NULL for the asset or part. They check nothing: compiling reports
// each fault with its part's name, as it does any memory that ran out on the way.
#ifndef KILN_PARTS_H
#define KILN_PARTS_H

#include <kiln/shapes.h>
#include <kiln/trim.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_asset kiln_asset;
// Lives as long as its asset.
typedef struct kiln_part kiln_part;

// One level of an asset. NULL when memory runs out.
KILN_API kiln_asset *kiln_asset_create(const char *name);
KILN_API void kiln_asset_destroy(kiln_asset *asset);

// `parent` is the name of another part, earlier or later, or NULL.
KILN_API kiln_part *kiln_asset_add_part(kiln_asset *asset, const char *name, const char *parent);
// In its parent's space. The yaw turns about Z.
KILN_API void kiln_part_place(kiln_part *part, kiln_vec3 pivot, double yaw);
// Where the part was defined, such as "lamp.lua:12", for its diagnostics.
KILN_API void kiln_part_set_origin(kiln_part *part, const char *origin);

typedef enum kiln_surface {
    KILN_SURFACE_OPAQUE = 0,
    KILN_SURFACE_CUTOUT = 1,
    KILN_SURFACE_GLASS = 2,
    KILN_SURFACE_TRANSLUCENT = 3,
} kiln_surface;

// In the part's own space.
KILN_API void kiln_part_set_shape(kiln_part *part, const kiln_shape *shape);
KILN_API void kiln_part_set_surface(kiln_part *part, kiln_surface surface);
KILN_API void kiln_part_set_tint(kiln_part *part, kiln_color tint);
// The name of a strip of the trim sheet.
KILN_API void kiln_part_set_strip(kiln_part *part, const char *strip);
// It is meant to hang in the air, and so is not reported as unattached.
KILN_API void kiln_part_allow_floating(kiln_part *part);

// A part has one motion, in its own space. One that goes one way moves from rest and back, instead of to both sides.
KILN_API void kiln_part_spin(kiln_part *part, kiln_vec3 axis, double turns_per_second);
KILN_API void kiln_part_slide(kiln_part *part, kiln_vec3 offset, double hertz, bool one_way);
KILN_API void kiln_part_sway(kiln_part *part, kiln_vec3 axis, double degrees, double hertz, bool one_way);

// `kind` is any word, such as seat, mount, attach or light. `data` is a JSON object, or NULL.
KILN_API void kiln_part_set_socket(kiln_part *part, const char *kind, kiln_vec3 direction, const char *data);
KILN_API void kiln_part_set_emitter(kiln_part *part, const char *kind, double rate, double life, double size);

typedef enum kiln_light_type {
    KILN_LIGHT_SPOT = 0,
    KILN_LIGHT_POINT = 1,
    KILN_LIGHT_DIRECTIONAL = 2,
} kiln_light_type;

typedef struct kiln_light {
    kiln_light_type type;
    kiln_color color;  // white
    double intensity;  // by type: 100 cd, 20 cd or 3 lx
    double range;      // 0, which is unlimited
    double cone;       // 30, from the axis to the edge
    double inner_cone; // 0
} kiln_light;

KILN_API void kiln_light_init(kiln_light *light, kiln_light_type type);

// For a socket of the kind "light", which otherwise has the default spot.
KILN_API void kiln_part_set_light(kiln_part *part, const kiln_light *light);

#define KILN_DEFAULT_GLOW 4.0

// The parts whose names match glow. The first rule that matches a part counts.
KILN_API void kiln_asset_add_glow(kiln_asset *asset, const char *glob, kiln_color color, double strength);
// 0 is none.
KILN_API void kiln_asset_set_budget(kiln_asset *asset, size_t triangles);

typedef enum kiln_metadata {
    KILN_METADATA_TITLE = 0,
    KILN_METADATA_CREATOR = 1, // may be given several times
    KILN_METADATA_COPYRIGHT = 2,
    KILN_METADATA_LICENSE = 3,
    KILN_METADATA_SOURCE = 4, // may be given several times
} kiln_metadata;

// That of level 0 counts.
KILN_API void kiln_asset_add_metadata(kiln_asset *asset, kiln_metadata key, const char *text);

// ---- Queries, at rest and in the asset's own space ----

KILN_API size_t kiln_asset_part_count(const kiln_asset *asset);
KILN_API const char *kiln_asset_part_name(const kiln_asset *asset, size_t index);
// False if the part or one of its ancestors is unknown.
KILN_API bool kiln_asset_world_transform(const kiln_asset *asset, const char *part, double column_major[16]);
// A new shape: that of one part, or with NULL of all. It is faulty if the part or an ancestor is unknown.
KILN_API kiln_shape *kiln_asset_world_shape(const kiln_asset *asset, const char *part);

// ---- Compiling ----

typedef enum kiln_sheet_binding {
    KILN_SHEET_EMBEDDED = 0,
    KILN_SHEET_EXTERNAL = 1, // files beside the output, which assets share
    KILN_SHEET_NONE = 2,
} kiln_sheet_binding;

typedef struct kiln_compile_options {
    kiln_sheet *sheet;          // none, which is the default sheet if a part names a strip
    kiln_numbers coverage;      // none, to derive it; otherwise a value for each level, the last of which culls
    kiln_sheet_binding binding; // KILN_SHEET_EMBEDDED
    kiln_lod_style lod_style;   // KILN_LOD_STYLE_MSFT
    bool keep_parts;            // false
    bool animations;            // false
} kiln_compile_options;

KILN_API void kiln_compile_options_init(kiln_compile_options *options);

// `levels` run from level 0. kiln_bake then optimises the document, and takes any other option.
KILN_API kiln_status kiln_compile(kiln_context *context, const kiln_asset *const *levels, size_t level_count,
                                  const kiln_compile_options *options, kiln_document **document, kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
