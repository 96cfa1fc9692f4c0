#include "inspect/render/draw.h"

#include "gltf/clone.h"
#include "inspect/render/cast.h"
#include "inspect/render/label.h"
#include "query/impostor_files.h"
#include "raster/render.h"

#include <string.h>

// The share of the picture that level 0 spans.
#define FILL 0.9

typedef struct Sheet {
    const Work *work;
    const RenderSettings *settings;
    Arena scratch;
    uint32_t first_level;
    uint32_t panel_count;
    Model panels[KILN_MAX_PANELS];
    Model finest; // level 0, which frames every level alike
    Storage impostor_storage;
    Document impostors; // a last level that is yet to be written as a file of its own
} Sheet;

static bool choose_levels(Sheet *sheet, uint32_t count) {
    const RenderSettings *settings = sheet->settings;
    Report *report = sheet->work->report;
    sheet->first_level = settings->shows_all_levels ? 0 : settings->level;
    sheet->panel_count = settings->shows_all_levels ? count : 1;
    if (count == 1 && sheet->first_level > 0) {
        return kiln_diagnose(report, CODE_NOT_IN_FILE, KILN_WHOLE_FILE,
                             "there is no level %u; the file has level 0 only", settings->level);
    }
    if (sheet->first_level >= count) {
        return kiln_diagnose(report, CODE_NOT_IN_FILE, KILN_WHOLE_FILE,
                             "there is no level %u; the file has levels 0 to %u", settings->level, count - 1);
    }
    return sheet->panel_count <= KILN_MAX_PANELS ||
           kiln_diagnose(report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                         "its %u levels do not fit side by side; draw one with --lod N", count);
}

// The document that holds a level, which is the first unless the level is a file. NULL when memory runs out.
static const Document *document_of(Sheet *sheet, const Document *documents, uint32_t count, uint32_t level) {
    if (count > 1 || level == 0) {
        return &documents[level];
    }
    const json_t *note = json_array_get(documents->level_files.notes, level - 1);
    if (!json_object_get(note, KILN_IMPOSTOR_SCENES)) {
        return documents;
    }
    return kiln_document_clone(documents, &sheet->impostor_storage, &sheet->impostors) &&
                   kiln_keep_only_impostors(&sheet->impostors, note)
               ? &sheet->impostors
               : NULL;
}

static bool gather_models(Sheet *sheet, const Document *documents, uint32_t count) {
    Arena *scratch = &sheet->scratch;
    Cast *casts = KILN_ALLOC(scratch, Cast, sheet->panel_count + 1);
    const bool is_drawn = count == 1 || sheet->first_level == 0;
    if (!casts || !kiln_cast_prepare(sheet->work, documents, sheet->settings, is_drawn, scratch, casts)) {
        return false;
    }
    sheet->finest = kiln_cast_level(casts, 0, scratch);
    for (uint32_t p = 0; !scratch->failed && p < sheet->panel_count; p++) {
        const uint32_t level = sheet->first_level + p;
        const Document *own = document_of(sheet, documents, count, level);
        if (own == documents) {
            sheet->panels[p] = level ? kiln_cast_level(casts, level, scratch) : sheet->finest;
        } else if (own && kiln_cast_prepare(sheet->work, own, sheet->settings, true, scratch, &casts[p + 1])) {
            sheet->panels[p] = kiln_cast_level(&casts[p + 1], 0, scratch);
        } else {
            return false;
        }
    }
    return !scratch->failed;
}

// Widens the view, about its middle, for a level that reaches beyond it.
static void take_in(Camera *camera, Model model) {
    const Box bounds = kiln_camera_bounds(camera, model);
    camera->width = KILN_MAX(2 * KILN_MAX(-bounds.low.x, bounds.high.x), camera->width);
    camera->height = KILN_MAX(2 * KILN_MAX(-bounds.low.y, bounds.high.y), camera->height);
}

static Shot frame(const Sheet *sheet) {
    const RenderSettings *settings = sheet->settings;
    const double yaw = fmod(settings->yaw, 360) * (M_PI / 180);
    const double pitch = settings->pitch * (M_PI / 180);
    const Vec3 back = {sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)};
    const Vec3 right = {cos(yaw), 0, -sin(yaw)};
    Shot shot = {.camera = {.right = right, .up = kiln_cross(back, right), .forward = kiln_scale(back, -1)},
                 .width = KILN_MIN(settings->width, KILN_MAX_IMAGE_SIDE / sheet->panel_count),
                 .height = settings->height};
    Camera *camera = &shot.camera;
    const Box bounds = kiln_camera_bounds(camera, sheet->finest);
    kiln_camera_frame(camera, &bounds);
    camera->width /= FILL;
    camera->height /= FILL;
    for (uint32_t p = sheet->first_level == 0; p < sheet->panel_count; p++) {
        take_in(camera, sheet->panels[p]);
    }
    const double pixel = KILN_MAX(camera->width / shot.width, camera->height / shot.height);
    camera->width = pixel * shot.width;
    camera->height = pixel * shot.height;
    shot.supersampling = shot.width * shot.height <= 640 * 640 ? 3 : 2;
    return shot;
}

static bool draw_panel(const Sheet *sheet, const Shot *shot, uint32_t index, const Bitmap *panel) {
    static const TableShape DRAWN = {"drawn", false, {"level", "triangles"}};
    static const Look LOOKS[] = {[SUBJECT_COLOR] = LOOK_LIT,
                                 [SUBJECT_AO] = LOOK_COLORS,
                                 [SUBJECT_NORMALS] = LOOK_NORMALS,
                                 [SUBJECT_LIGHTMAP] = LOOK_LIGHTMAP,
                                 [SUBJECT_WIREFRAME] = LOOK_WIREFRAME};
    const RenderSettings *settings = sheet->settings;
    const Work *work = sheet->work;
    const Model model = sheet->panels[index];
    const uint32_t level = sheet->first_level + index;
    const size_t triangles = kiln_model_triangle_count(model);
    if (!kiln_work_progress(work, "drawing", index, sheet->panel_count) ||
        !kiln_render_picture(work->pool, model, shot, LOOKS[settings->subject], settings->background, panel->rgba)) {
        return false;
    }
    if (settings->shows_all_levels && !settings->skips_labels) {
        kiln_label_level(panel, level, triangles);
    }
    if (triangles == 0) {
        kiln_diagnose(work->report, CODE_NOTHING_TO_DRAW, KILN_WHOLE_FILE,
                      "the scene has no triangles at level %u, so its picture is blank", level);
    }
    kiln_report_add_row(work->report, &DRAWN, (const Cell[]){KILN_NUMBER(level), KILN_NUMBER(triangles)});
    return true;
}

static bool draw_panels(Sheet *sheet, Arena *arena, Bitmap *picture) {
    static const TableShape PICTURE = {"picture", true, {"width", "height"}};
    const Shot shot = frame(sheet);
    const uint32_t count = sheet->panel_count;
    const size_t row = (size_t)shot.width * 4;
    *picture = (Bitmap){shot.width * count, shot.height, KILN_ALLOC(arena, uint8_t, row * count * shot.height)};
    const Bitmap panel = {shot.width, shot.height,
                          count == 1 ? picture->rgba : KILN_ALLOC(&sheet->scratch, uint8_t, row * shot.height)};
    for (uint32_t p = 0; p < count; p++) {
        if (!picture->rgba || !panel.rgba || !draw_panel(sheet, &shot, p, &panel)) {
            return false;
        }
        for (size_t y = 0; count > 1 && y < shot.height; y++) {
            memcpy(picture->rgba + (y * count + p) * row, panel.rgba + y * row, row);
        }
    }
    kiln_report_add_row(sheet->work->report, &PICTURE,
                        (const Cell[]){KILN_NUMBER(picture->width), KILN_NUMBER(picture->height)});
    return kiln_work_progress(sheet->work, "drawing", count, count);
}

bool kiln_documents_draw(const Work *work, const Document *documents, uint32_t count, const RenderSettings *settings,
                         Arena *arena, Bitmap *picture) {
    Sheet sheet = {.work = work, .settings = settings};
    const uint32_t levels = count > 1 ? count : kiln_document_level_count(documents);
    const bool ok = levels && choose_levels(&sheet, levels) && gather_models(&sheet, documents, count) &&
                    draw_panels(&sheet, arena, picture);
    if (sheet.impostors.storage) {
        kiln_document_free(&sheet.impostors);
    }
    kiln_storage_free(&sheet.impostor_storage);
    kiln_arena_free(&sheet.scratch);
    return ok;
}
