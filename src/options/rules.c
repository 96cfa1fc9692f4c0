// The rules between options, which one row of the table cannot state.
#include "base/file.h"
#include "base/text.h"
#include "gltf/extensions.h"
#include "image/image.h"
#include "options/settings.h"

#include <math.h>

// ---- Levels and impostors ----

static bool is_descending(kiln_numbers values, double first_max, double last_min) {
    bool descends = !values.count || (values.items[0] <= first_max && values.items[values.count - 1] >= last_min);
    for (size_t i = 1; i < values.count; i++) {
        descends &= values.items[i] < values.items[i - 1];
    }
    return descends;
}

static bool check_coverage(const kiln_bake_options *options, Report *report) {
    const size_t count = options->lod_coverage.count;
    const size_t others = options->impostor == KILN_IMPOSTOR_NONE ? 1 : 2;
    if (count && !kiln_wants_levels(options) && options->impostor == KILN_IMPOSTOR_NONE) {
        return REFUSE(report, "--lod-coverage needs --lod");
    }
    if (count && (options->lod_auto ? count <= others || count > KILN_MAX_LEVELS + others
                                    : count != options->lod.count + others)) {
        return REFUSE(report,
                      "--lod-coverage takes a value for each level, level 0%s included: %zu for these ratios, or %zu "
                      "to %zu with --lod auto",
                      others > 1 ? " and the impostor" : "", options->lod.count + others, others + 1,
                      KILN_MAX_LEVELS + others);
    }
    return is_descending(options->lod_coverage, 1, 0) ||
           REFUSE(report, "--lod-coverage takes descending fractions of the screen's height from 1 to 0, such as "
                          "0.5,0.2,0.01");
}

static bool check_levels(const kiln_bake_options *options, Report *report) {
    return (options->lod.count <= KILN_MAX_LEVELS ||
            REFUSE(report, "--lod takes at most %d ratios", KILN_MAX_LEVELS)) &&
           (is_descending(options->lod, 1 - 0x1p-53, 0x1p-1022) ||
            REFUSE(report, "--lod takes descending ratios between 0 and 1, such as 0.5,0.2")) &&
           (!options->lod_auto || !options->lod.count || REFUSE(report, "--lod auto cannot go with ratios in --lod")) &&
           check_coverage(options, report);
}

static bool check_simplify(double target, Report *report) {
    return target < 1 || (target >= 2 && target == floor(target)) ||
           REFUSE(report,
                  "--simplify takes a fraction between 0 and 1, such as 0.1, or a whole number of triangles from 2 up, "
                  "not %.15g",
                  target);
}

static bool resolve_impostor(kiln_bake_options *options, Report *report) {
    static const struct {
        const char *meaning; // of its frames
        uint32_t min_frames;
        uint32_t max_frames;
        uint32_t frames;
        uint32_t size;
    } KINDS[] = {
        [KILN_IMPOSTOR_CARDS] = {"cards, in pairs", 4, KILN_MAX_UPRIGHT_CARDS, 6, 256},
        [KILN_IMPOSTOR_STRIP] = {"views in a strip", 1, 256, 12, 256},
        [KILN_IMPOSTOR_OCTAHEDRAL] = {"views along each side of an octahedral grid", 2, 32, 12, 128},
    };
    const kiln_impostor kind = options->impostor;
    const uint32_t frames = options->impostor_frames ? options->impostor_frames : KINDS[kind].frames;
    const uint32_t size = options->impostor_size ? options->impostor_size : KINDS[kind].size;
    const bool is_cards = kind == KILN_IMPOSTOR_CARDS;
    options->impostor_frames = frames;
    options->impostor_size = size;
    options->lod_scope = KILN_LOD_SCOPE_ASSET;
    if (frames < KINDS[kind].min_frames || frames > KINDS[kind].max_frames || (is_cards && frames % 2)) {
        return REFUSE(report, "--impostor-frames takes %u to %u %s", KINDS[kind].min_frames, KINDS[kind].max_frames,
                      KINDS[kind].meaning);
    }
    const uint32_t width = size * (is_cards ? frames / 2 + 1 : frames);
    const uint32_t height = size * (is_cards ? 2 : kind == KILN_IMPOSTOR_STRIP ? 1 : frames);
    return (width <= KILN_MAX_IMAGE_SIDE && width * height <= 8192 * 8192) ||
           REFUSE(report,
                  "an impostor atlas of %ux%u texels is over %d wide or larger than 8192x8192: lower --impostor-frames "
                  "or --impostor-size",
                  width, height, KILN_MAX_IMAGE_SIDE);
}

// ---- Plants and occlusion ----

// glTF allows COLOR_n, and any name that starts with an underscore.
static bool is_attribute_name(const char *name) {
    if (kiln_text_starts(name, "COLOR_")) {
        return kiln_is_digit(name[6]) && !name[7];
    }
    return name[0] == '_' && name[1] &&
           !name[strspn(name, "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")];
}

static void imply_foliage(kiln_bake_options *options) {
    const bool is_foliage_layout = options->ao_layout == KILN_AO_LAYOUT_FOLIAGE;
    options->foliage |= is_foliage_layout;
    options->vertex_ao |= is_foliage_layout;
    if (options->canopy == KILN_CANOPY_BY_LAYOUT) {
        options->canopy = is_foliage_layout ? 0.6 : 0;
    }
}

static bool resolve_occlusion(kiln_bake_options *options, Report *report) {
    options->ao_attribute = options->ao_attribute ? options->ao_attribute : "COLOR_0";
    return (options->ao_distance == 0 || options->ao_distance > options->ao_bias ||
            REFUSE(report, "--ao-distance must be greater than --ao-bias")) &&
           (is_attribute_name(options->ao_attribute) ||
            REFUSE(report, "--ao-attribute takes COLOR_0 to COLOR_9, or a name that starts with an underscore, such "
                           "as _FOLIAGE"));
}

// ---- Lightmaps and textures ----

static bool check_lightmap(const kiln_bake_options *options, Report *report) {
    return ((options->lightmap_size > 0) + (options->lightmap_min_size > 0) + (options->lightmap_density > 0) <= 1 ||
            REFUSE(report, "give only one of --lightmap-size, --lightmap-min-size and --lightmap-density")) &&
           (!options->lightmap_preview || kiln_text_ends_folded(options->lightmap_preview, ".png") ||
            REFUSE(report, "--lightmap-preview takes the path of a .png"));
}

bool kiln_check_texture_options(const kiln_bake_options *options, Report *report) {
    return !options->ktx2 ||
           ((options->texture_format == KILN_TEXTURE_FORMAT_UNSET ||
             REFUSE(report, "--texture-format is for engines without KTX2, and cannot go with --ktx2")) &&
            (!options->max_size || options->max_size >= 4 || REFUSE(report, "--max-size must be at least 4 for KTX2")));
}

// ---- Profiles ----

bool kiln_profile_loads(const char *profile, const char *extension) {
    Report report = {0};
    Limits limits;
    const bool loads =
        extension && kiln_limits_load(profile, &report, &limits) && kiln_limits_allow(&limits, extension);
    kiln_report_clear(&report);
    return loads;
}

bool kiln_resolve_check_options(const kiln_check_options *given, Report *report, kiln_check_options *options,
                                Limits *limits) {
    if (!kiln_options_take(OPTION_STRUCT(check), given, options, report) ||
        !kiln_limits_load(options->profile, report, limits)) {
        return false;
    }
    limits->max_joints = options->max_joints ? options->max_joints : limits->max_joints;
    limits->max_size = options->max_size ? options->max_size : limits->max_size;
    limits->max_triangles = options->max_triangles ? options->max_triangles : limits->max_triangles;
    limits->max_draw_calls = options->max_draw_calls ? options->max_draw_calls : limits->max_draw_calls;
    limits->max_texture_memory = options->max_texture_memory ? options->max_texture_memory : limits->max_texture_memory;
    return !options->report || kiln_text_ends_folded(options->report, ".html") ||
           kiln_text_ends_folded(options->report, ".htm") || REFUSE(report, "--report takes the path of an .html file");
}

static bool check_engine(const Limits *limits, bool is_wanted, const char *flag, const char *extension,
                         Report *report) {
    return !is_wanted || kiln_limits_allow(limits, extension) ||
           REFUSE(report, "%s needs %s, which the profile %s cannot load", flag, extension, limits->engine);
}

static bool resolve_profile(kiln_bake_options *options, Report *report, Limits *limits) {
    const kiln_check_options given = {.profile = options->profile,
                                      .report = options->report,
                                      .max_triangles = options->max_triangles,
                                      .max_draw_calls = options->max_draw_calls,
                                      .max_texture_memory = options->max_texture_memory,
                                      .max_joints = options->max_joints,
                                      .max_size = options->max_size};
    if (!kiln_resolve_check_options(&given, report, &(kiln_check_options){0}, limits)) {
        return false;
    }
    if (!options->lod_style_given && options->lod_style == KILN_LOD_STYLE_MSFT) {
        options->lod_style = limits->lod_style;
    }
    return check_engine(limits, options->quantize, "--quantize", KILN_QUANTIZATION, report) &&
           check_engine(limits, options->compress, "--compress", KILN_MESHOPT, report);
}

bool kiln_resolve_bake_options(const kiln_bake_options *given, Report *report, BakeSettings *settings) {
    kiln_bake_options *options = &settings->options;
    if (!kiln_options_take(OPTION_STRUCT(bake), given, options, report) ||
        !kiln_check_texts(options->dependencies, "dependencies", report)) {
        return false;
    }
    imply_foliage(options);
    return kiln_options_check_needs(OPTION_STRUCT(bake), options, report) && check_levels(options, report) &&
           check_simplify(options->simplify, report) &&
           (options->impostor == KILN_IMPOSTOR_NONE || resolve_impostor(options, report)) &&
           resolve_occlusion(options, report) && check_lightmap(options, report) &&
           kiln_check_texture_options(options, report) && resolve_profile(options, report, &settings->limits);
}

bool kiln_resolve_read_options(const kiln_read_options *given, Report *report, kiln_read_options *options) {
    if (!kiln_options_take(OPTION_STRUCT(read), given, options, report)) {
        return false;
    }
    for (size_t i = 0; i < options->keep_extensions.count; i++) {
        if (kiln_text_listed(options->drop_extensions, options->keep_extensions.items[i])) {
            return REFUSE(report, "%s cannot be both kept and dropped", options->keep_extensions.items[i]);
        }
    }
    if (kiln_text_listed(options->drop_extensions, KILN_QUANTIZATION)) {
        return REFUSE(report, KILN_QUANTIZATION " cannot be dropped: it says how vertices are stored");
    }
    return !options->root || kiln_file_info(options->root).kind == FILE_FOLDER ||
           REFUSE(report, "--root needs a folder, and %s is not one", options->root);
}
