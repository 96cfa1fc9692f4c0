// What the passes are asked to do. The public entry points have checked every value.
#pragma once

#include "atlas/atlas.h"
#include "base/text.h"
#include "gltf/objects.h"
#include "passes/doctor/limits.h"

enum {
    KILN_MOST_LEVELS = 8 // below level 0
};

typedef enum LodStyle {
    LOD_MSFT,
    LOD_NAMES,
    LOD_FILES,
} LodStyle;

typedef struct LodSettings {
    Numbers ratios; // descending
    bool automatic; // halve instead, for as long as that works
    double error;   // as a share of a mesh's longest side
    uint32_t min_triangles;
    TextList skip;
    LodStyle style;
    bool whole_asset;
    Numbers coverage; // one more than the levels asked for, or none
    bool fold_joints;
    TextList kept_joints;
    bool ignore_poses;
} LodSettings;

static inline bool kiln_wants_levels(const LodSettings *settings) {
    return settings->ratios.count || settings->automatic;
}

typedef struct LightmapSettings {
    bool wanted;
    bool per_mesh;
    AtlasSettings atlas; // but for `simd`, which is the work's
    const char *preview; // a PNG to write, or NULL
} LightmapSettings;

typedef enum TextureFormat {
    TEXTURES_AS_THEY_ARE,
    TEXTURES_PNG,
    TEXTURES_JPEG,
    TEXTURES_WEBP,
    TEXTURES_AUTO,
    TEXTURES_KTX2,
} TextureFormat;

// In the order of kiln_codec.
typedef enum CodecChoice {
    CODEC_CHOICE_AUTO,
    CODEC_CHOICE_UASTC,
    CODEC_CHOICE_ETC1S,
    CODEC_CHOICE_COMPACT,
    CODEC_CHOICE_FINE,
} CodecChoice;

typedef struct TextureSettings {
    TextureFormat format;
    uint32_t max_size;    // KILN_MAX_IMAGE_SIDE when there is no cap
    bool has_default_cap; // `max_size` is KTX2's default, which the user did not ask for
    bool is_shared;       // other files will use the same image files
    bool power_of_two;
    CodecChoice codec;
    uint32_t etc1s_quality;
    uint32_t uastc_effort;
    double uastc_rdo;
} TextureSettings;

typedef struct FoliageSettings {
    bool is_plant;
    TextList leaves;
    double canopy; // 0 to 1
} FoliageSettings;

typedef struct OcclusionSettings {
    bool wanted;
    bool is_data; // the foliage layout, as opposed to a tint
    bool opaque_leaves;
    uint32_t rays;
    uint32_t cavity_rays;
    double bias;     // in metres; 0 goes by the asset's size
    double distance; // the same
    double cavity;   // in metres; 0 is off
    double strength;
    const char *attribute;
} OcclusionSettings;

typedef enum ImpostorKind {
    IMPOSTOR_NONE,
    IMPOSTOR_CARDS,
    IMPOSTOR_STRIP,
    IMPOSTOR_OCTAHEDRAL,
} ImpostorKind;

typedef struct ImpostorSettings {
    ImpostorKind kind;
    uint32_t frames;
    uint32_t size; // of a frame, in texels
} ImpostorSettings;

typedef struct PackingSettings {
    bool quantize;
    bool compress;
    bool merge;
    bool resample;
    bool prune;
    bool merge_materials; // whatever their names
    uint32_t position_bits;
    uint32_t normal_bits;
    uint32_t uv_bits;
    uint32_t color_bits;
    uint32_t weight_bits;
    uint32_t rotation_bits;
    double quantize_error; // in metres
    double resample_error; // the same; 0 goes by the size of what moves
    TextList keep;
} PackingSettings;

typedef struct BakeSettings {
    bool optimize;
    bool fix;
    bool is_dry_run;
    double scale;
    Limits limits;
    bool has_limits;             // whether the output is held against them
    const char *shared_textures; // a folder, or NULL
    const char *profile_file;    // NULL for a built-in profile
    const char *depfile;         // or NULL
    const char *page;            // the HTML report to write, or NULL
    TextList dependencies;       // more files for the depfile
    TextList skip;
    LodSettings lod;
    LightmapSettings lightmap;
    FoliageSettings foliage;
    OcclusionSettings occlusion;
    ImpostorSettings impostor;
    TextureSettings textures;
    PackingSettings packing;
} BakeSettings;
