#include "api/options_render.h"

#include "api/options.h"

#include <math.h>

enum {
    DEFAULT_SIDE = 1024,
    DEFAULT_PANEL_SIDE = 512
};

static const kiln_render_options DEFAULTS = {
    .yaw = KILN_DEFAULT_YAW, .pitch = KILN_DEFAULT_PITCH, .background = 0xA9B4C2FF};

void kiln_render_options_init_sized(kiln_render_options *options, size_t size) {
    kiln_initialise_options(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static bool check(const kiln_render_options *options, Report *report) {
    return (KILN_MAX(options->width, options->height) <= KILN_MAX_IMAGE_SIDE ||
            REFUSE(report, "--size must be at most %d pixels a side", KILN_MAX_IMAGE_SIDE)) &&
           (isfinite(options->yaw) || REFUSE(report, "--yaw must be a number of degrees")) &&
           (fabs(options->pitch) <= 90 || REFUSE(report, "--pitch must be from -90 to 90 degrees")) &&
           ((uint32_t)options->show <= KILN_SHOW_WIREFRAME || REFUSE(report, "--show has no such view")) &&
           ((options->time >= 0 && isfinite(options->time)) || REFUSE(report, "--time must be 0 seconds or more"));
}

bool kiln_resolve_render_options(const kiln_render_options *given, Report *report, RenderSettings *settings) {
    static const Subject SUBJECTS[] = {[KILN_SHOW_COLOR] = SUBJECT_COLOR,
                                       [KILN_SHOW_AO] = SUBJECT_AO,
                                       [KILN_SHOW_NORMALS] = SUBJECT_NORMALS,
                                       [KILN_SHOW_LIGHTMAP] = SUBJECT_LIGHTMAP,
                                       [KILN_SHOW_WIREFRAME] = SUBJECT_WIREFRAME};
    kiln_render_options options = DEFAULTS;
    if (!kiln_overlay_options(given, &options, sizeof options, report) || !check(&options, report)) {
        return false;
    }
    const uint32_t given_side = KILN_MAX(options.width, options.height);
    const uint32_t side = given_side ? given_side : options.all_lods ? DEFAULT_PANEL_SIDE : DEFAULT_SIDE;
    *settings = (RenderSettings){.width = options.width ? options.width : side,
                                 .height = options.height ? options.height : side,
                                 .yaw = options.yaw,
                                 .pitch = options.pitch,
                                 .subject = SUBJECTS[options.show],
                                 .shows_all_levels = options.all_lods,
                                 .level = options.lod,
                                 .clip = options.clip || options.time == 0 ? options.clip : "",
                                 .time = options.time};
    for (size_t c = 0; c < 4; c++) {
        settings->background[c] = (uint8_t)(options.background >> (24 - 8 * c));
    }
    return true;
}
