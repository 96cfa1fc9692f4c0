// The options of checks and repairs: profiles, limits and budgets.
#include "api/options.h"

#include <math.h>

static const kiln_check_options CHECK_DEFAULTS = {0};

void kiln_check_options_init_sized(kiln_check_options *options, size_t size) {
    kiln_initialise_options(options, size, &CHECK_DEFAULTS, sizeof CHECK_DEFAULTS);
}

bool kiln_profile_loads(const char *profile, const char *extension) {
    Report report = {0};
    Limits limits;
    const bool loads =
        extension && kiln_limits_load(profile, &report, &limits) && kiln_limits_allow(&limits, extension);
    kiln_report_clear(&report);
    return loads;
}

static bool resolve_limits(const kiln_check_options *options, Report *report, Limits *limits) {
    if (!kiln_limits_load(options->profile, report, limits)) {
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

bool kiln_resolve_check_options(const kiln_check_options *given, Report *report, Checking *checking) {
    kiln_check_options options = CHECK_DEFAULTS;
    if (!kiln_overlay_options(given, &options, sizeof options, report)) {
        return false;
    }
    *checking = (Checking){.stance = options.strict ? STANCE_STRICT : STANCE_CHECKING, .page = options.report};
    return resolve_limits(&options, report, &checking->limits);
}

bool kiln_resolve_repairs(const kiln_bake_options *options, Report *report, BakeSettings *settings) {
    const kiln_check_options limits = {.profile = options->profile,
                                       .report = options->report,
                                       .max_triangles = options->max_triangles,
                                       .max_draw_calls = options->max_draw_calls,
                                       .max_texture_memory = options->max_texture_memory,
                                       .max_joints = options->max_joints,
                                       .max_size = options->max_size};
    settings->fix = options->fix;
    settings->is_dry_run = options->dry_run;
    settings->scale = options->scale;
    settings->page = options->report;
    settings->profile_file = options->profile && kiln_profile_is_file(options->profile) ? options->profile : NULL;
    if (!(options->scale > 0 && isfinite(options->scale))) {
        return REFUSE(report, "--scale takes a positive factor, such as 0.01 for centimetres");
    }
    if (!resolve_limits(&limits, report, &settings->limits)) {
        return false;
    }
    settings->limits.encoding = &settings->textures;
    settings->limits.is_dry_run = options->dry_run;
    settings->has_limits = options->profile || options->fix || options->max_joints || options->max_triangles ||
                           options->max_draw_calls || options->max_texture_memory;
    if (!options->lod_style_given && settings->lod.style == LOD_MSFT) {
        settings->lod.style = (LodStyle)settings->limits.lod_style;
    }
    return true;
}
