#include "inspect/page/summary.h"

#include "gltf/uri.h"
#include "image/encode.h"
#include "inspect/page/atlases.h"
#include "inspect/render/draw.h"

Figures kiln_figures_of(const Document *document, uint64_t bytes) {
    Figures figures = {.bytes = bytes};
    figures.has_stats = kiln_scene_stats_take(document, 0, &figures.stats);
    figures.stats.level_count = KILN_MAX(figures.stats.level_count, document->level_files.count + 1);
    return figures;
}

static void draw_levels(const Work *work, const Document *document, Portrait *portrait) {
    // Black and white models both show on this grey, in a light page or a dark one.
    static const RenderSettings THUMBNAILS = {.width = 208,
                                              .height = 208,
                                              .yaw = KILN_DEFAULT_YAW,
                                              .pitch = KILN_DEFAULT_PITCH,
                                              .background = {112, 120, 132, 255},
                                              .skips_normal_maps = true,
                                              .max_texture_side = 512,
                                              .shows_all_levels = true,
                                              .skips_labels = true};
    Arena scratch = {0};
    Bitmap strip;
    Bytes file;
    const Table *drawn = kiln_documents_draw(work, document, 1, &THUMBNAILS, &scratch, &strip)
                             ? kiln_report_table(work->report, "drawn")
                             : NULL;
    const uint32_t count = drawn ? drawn->cells.count / drawn->width : 0;
    uint64_t *triangles = KILN_ALLOC(&portrait->arena, uint64_t, count);
    bool is_blank = true;
    for (uint32_t level = 0; triangles && level < count; level++) {
        triangles[level] = (uint64_t)drawn->cells.items[level * drawn->width + 1].number;
        is_blank &= triangles[level] == 0;
    }
    // WebP would be smaller, but takes longer to encode than the levels take to draw.
    if (!is_blank &&
        kiln_image_encode(&strip, (ImageEncoding){IMAGE_FORMAT_JPEG, .is_picture = true}, &scratch, &file)) {
        portrait->levels = (LevelStrip){kiln_data_uri_encode(file, "image/jpeg", &portrait->arena), count, triangles};
    }
    kiln_arena_free(&scratch);
}

void kiln_portrait_draw(const Work *work, const Document *document, Portrait *portrait) {
    Report unwanted = {0};
    Work quiet = *work;
    quiet.report = &unwanted;
    quiet.listener = NULL;
    draw_levels(&quiet, document, portrait);
    portrait->atlases = kiln_atlases_draw(&quiet, document, &portrait->arena);
    kiln_report_clear(&unwanted);
}
