// The options of plants and of vertex occlusion.
#include "api/options.h"

#include <math.h>
#include <string.h>

enum {
    MOST_RAYS = 65536
};

static bool is_length(double metres) {
    return metres >= 0 && isfinite(metres);
}

// glTF allows COLOR_n, and any name that starts with an underscore.
static bool is_attribute_name(const char *name) {
    if (kiln_text_starts(name, "COLOR_")) {
        return kiln_is_digit(name[6]) && !name[7];
    }
    return name[0] == '_' && name[1] &&
           !name[strspn(name, "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")];
}

static bool check_occlusion(const kiln_bake_options *options, Report *report) {
    if (options->ao_rays < 1 || options->ao_rays > MOST_RAYS || options->cavity_rays < 1 ||
        options->cavity_rays > MOST_RAYS) {
        return REFUSE(report, "--ao-rays and --cavity-rays take 1 to %d rays", MOST_RAYS);
    }
    if (!is_length(options->ao_bias) || !is_length(options->ao_distance)) {
        return REFUSE(report, "--ao-bias and --ao-distance take a positive length in metres");
    }
    if (options->ao_distance > 0 && options->ao_distance <= options->ao_bias) {
        return REFUSE(report, "--ao-distance must be greater than --ao-bias");
    }
    if (!is_length(options->cavity)) {
        return REFUSE(report, "--cavity takes a reach in metres, or 0 for none");
    }
    if (!(options->ao_strength >= 0 && options->ao_strength <= 1)) {
        return REFUSE(report, "--ao-strength takes 0 to 1");
    }
    if ((unsigned)options->ao_layout > KILN_AO_LAYOUT_FOLIAGE) {
        return REFUSE(report, "there is no such --ao-layout");
    }
    if (options->ao_attribute && options->ao_layout != KILN_AO_LAYOUT_FOLIAGE) {
        return REFUSE(report, "--ao-attribute needs --ao-layout foliage: a tint shows only in COLOR_0");
    }
    return !options->ao_attribute || is_attribute_name(options->ao_attribute) ||
           REFUSE(
               report,
               "--ao-attribute takes COLOR_0 to COLOR_9, or a name that starts with an underscore, such as _FOLIAGE");
}

bool kiln_resolve_foliage(const kiln_bake_options *options, Report *report, BakeSettings *settings) {
    const bool is_data = options->ao_layout == KILN_AO_LAYOUT_FOLIAGE;
    const bool by_layout = options->canopy == KILN_CANOPY_BY_LAYOUT;
    settings->foliage = (FoliageSettings){.is_plant = options->foliage || is_data,
                                          .canopy = !by_layout ? options->canopy
                                                    : is_data  ? 0.6
                                                               : 0};
    settings->occlusion = (OcclusionSettings){.wanted = options->vertex_ao || is_data,
                                              .is_data = is_data,
                                              .opaque_leaves = options->ao_opaque_leaves,
                                              .rays = options->ao_rays,
                                              .cavity_rays = options->cavity_rays,
                                              .bias = options->ao_bias,
                                              .distance = options->ao_distance,
                                              .cavity = options->cavity,
                                              .strength = options->ao_strength,
                                              .attribute = options->ao_attribute ? options->ao_attribute : "COLOR_0"};
    if (!(settings->foliage.canopy >= 0 && settings->foliage.canopy <= 1)) {
        return REFUSE(report, "--canopy takes 0 to 1");
    }
    if (!settings->foliage.is_plant && (options->leaves.count || settings->foliage.canopy > 0)) {
        return REFUSE(report, "%s needs --foliage", options->leaves.count ? "--leaves" : "--canopy");
    }
    return check_occlusion(options, report) &&
           kiln_resolve_strings(options->leaves, "--leaves", report, &settings->foliage.leaves);
}
