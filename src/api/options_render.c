#include "api/options_render.h"

#include "options/settings.h"

enum {
    DEFAULT_SIDE = 1024,
    DEFAULT_PANEL_SIDE = 512
};

bool kiln_resolve_render_options(const kiln_render_options *given, Report *report, RenderSettings *settings) {
    static const RenderSubject SUBJECTS[] = {[KILN_SHOW_COLOR] = SUBJECT_COLOR,
                                             [KILN_SHOW_AO] = SUBJECT_AO,
                                             [KILN_SHOW_NORMALS] = SUBJECT_NORMALS,
                                             [KILN_SHOW_LIGHTMAP] = SUBJECT_LIGHTMAP,
                                             [KILN_SHOW_WIREFRAME] = SUBJECT_WIREFRAME};
    kiln_render_options options;
    if (!kiln_options_take(OPTION_STRUCT(render), given, &options, report)) {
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
