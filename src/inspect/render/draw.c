#include "inspect/render/draw.h"

#include "gltf/clone.h"
#include "gltf/json.h"
#include "inspect/render/label.h"
#include "inspect/render/pose.h"
#include "query/levels/extract.h"
#include "query/model.h"
#include "raster/render.h"

#include <string.h>

// What the levels of a document share.
typedef struct PosedDocument {
    Document posed;
    RenderMaterials materials;
    SceneView scene; // of `posed`
    RenderSubject subject;
} PosedDocument;

// KILN_NONE for a primitive in another layout, or none.
static uint32_t foliage_data(const Primitive *primitive) {
    const json_t *mark = kiln_own_extra(primitive->rest, "ao");
    return strcmp(kiln_json_text_or(mark, "layout", ""), "foliage") == 0
               ? kiln_attribute(primitive->attributes, kiln_json_text_or(mark, "attribute", "COLOR_0"))
               : KILN_NONE;
}

static const float *greys_of(const Document *document, uint32_t accessor, const Geometry *geometry, Arena *arena) {
    const float *data = kiln_stream_read(document, accessor, 4, arena);
    float *greys = data ? KILN_ALLOC(arena, float, (size_t)geometry->vertex_count * 4) : NULL;
    for (size_t at = 0; greys && at < (size_t)geometry->vertex_count * 4; at += 4) {
        greys[at] = greys[at + 1] = greys[at + 2] = data[at] * data[at + 1];
        greys[at + 3] = geometry->colors ? geometry->colors[at + 3] : 1;
    }
    return greys;
}

// The same model, where primitives in the foliage layout are grey by sky times cavity. A tint is in the colours
// already. Check the arena before use.
static Model showing_occlusion(const Document *document, const Gathered *gathered, Arena *arena) {
    const uint32_t count = gathered->model.count;
    Instance *instances = KILN_COPY(arena, Instance, gathered->model.instances, count);
    Geometry *geometries = KILN_ALLOC(arena, Geometry, count);
    const float **greys = KILN_ZEROED(arena, const float *, document->accessors.count);
    for (uint32_t p = 0; !arena->failed && p < count; p++) {
        const Provenance source = gathered->sources[p];
        const Mesh *mesh = &document->meshes.items[document->nodes.items[source.node].mesh];
        const uint32_t accessor = foliage_data(&mesh->primitives[source.primitive]);
        if (accessor != KILN_NONE) {
            geometries[p] = *instances[p].geometry;
            greys[accessor] = greys[accessor] ? greys[accessor] : greys_of(document, accessor, &geometries[p], arena);
            geometries[p].colors = greys[accessor];
            instances[p].geometry = &geometries[p];
        }
    }
    return (Model){instances, count};
}

static RenderMaterialDetail detail_for(const RenderSettings *settings) {
    switch (settings->subject) {
    case SUBJECT_WIREFRAME: return MATERIAL_BARE;
    case SUBJECT_AO:
    case SUBJECT_LIGHTMAP: return MATERIAL_CUTOUTS;
    case SUBJECT_NORMALS: return MATERIAL_NORMALS;
    default: return settings->skips_normal_maps ? MATERIAL_SMOOTH : MATERIAL_ALL;
    }
}

// A document that is not drawn, but only frames the picture, has no images decoded.
static bool prepare_posed(const Work *work, const Document *document, const RenderSettings *settings, bool is_drawn,
                          Arena *arena, PosedDocument *source) {
    uint32_t clip = KILN_NONE;
    if (settings->clip && !kiln_clip_find(document, settings->clip, work->report, &clip)) {
        return false;
    }
    *source = (PosedDocument){.posed = kiln_document_posed(document, clip, settings->time, arena),

                              .subject = settings->subject};
    if (!arena->failed) {
        source->scene = kiln_scene_view(
            &source->posed, (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_WORLD | SCENE_CHAINS}, arena);
    }
    return !arena->failed && kiln_render_materials_load(work, document, is_drawn ? detail_for(settings) : MATERIAL_BARE,
                                                        settings->max_texture_side, arena, &source->materials);
}

// Check the arena before use.
static Model model_of_level(const PosedDocument *source, uint32_t level, Arena *arena) {
    const SceneView scene = kiln_level_file_view(&source->scene, level, arena);
    const bool *shown = kiln_nodes_shown(&scene, KILN_NONE, level, arena);
    if (arena->failed) {
        return (Model){0};
    }
    const Gathered gathered = kiln_model_gather(&(Gathering){scene, &source->materials, .shown = shown}, arena);
    return source->subject == SUBJECT_AO ? showing_occlusion(scene.document, &gathered, arena) : gathered.model;
}

uint32_t kiln_document_level_count(const Document *document) {
    Arena scratch = {0};
    const SceneView scene =
        kiln_scene_view(document, (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_CHAINS}, &scratch);
    return kiln_arena_finish(&scratch) ? KILN_MAX(scene.level_count, document->level_files.count + 1) : 0;
}

// The fraction of the picture that level 0 spans.
#define FILL 0.9

typedef struct PanelRow {
    const Work *work;
    const RenderSettings *settings;
    Arena scratch;
    uint32_t first_level;
    uint32_t panel_count;
    Model panels[KILN_MAX_PANELS];
    Model finest; // level 0, which frames every level alike
    Storage impostor_storage;
    Document impostors; // a last level that is yet to be written as a file of its own
} PanelRow;

static bool choose_levels(PanelRow *strip, uint32_t count) {
    const RenderSettings *settings = strip->settings;
    Report *report = strip->work->report;
    strip->first_level = settings->shows_all_levels ? 0 : settings->level;
    strip->panel_count = settings->shows_all_levels ? count : 1;
    if (count == 1 && strip->first_level > 0) {
        return kiln_diagnose(report, CODE_NOT_IN_FILE, KILN_WHOLE_FILE,
                             "there is no level %u; the file has level 0 only", settings->level);
    }
    if (strip->first_level >= count) {
        return kiln_diagnose(report, CODE_NOT_IN_FILE, KILN_WHOLE_FILE,
                             "there is no level %u; the file has levels 0 to %u", settings->level, count - 1);
    }
    return strip->panel_count <= KILN_MAX_PANELS ||
           kiln_diagnose(report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                         "its %u levels do not fit side by side; draw one with --lod N", count);
}

// The document that holds a level, which is the first unless the level is a file. NULL when memory runs out.
static const Document *document_of(PanelRow *strip, const Document *documents, uint32_t count, uint32_t level) {
    if (count > 1 || level == 0) {
        return &documents[level];
    }
    const json_t *note = json_array_get(documents->level_files.notes, level - 1);
    if (!json_object_get(note, KILN_IMPOSTOR_SCENES)) {
        return documents;
    }
    return kiln_document_clone(documents, &strip->impostor_storage, &strip->impostors) &&
                   kiln_keep_only_impostors(&strip->impostors, note)
               ? &strip->impostors
               : NULL;
}

static bool gather_models(PanelRow *strip, const Document *documents, uint32_t count) {
    Arena *scratch = &strip->scratch;
    PosedDocument *sources = KILN_ALLOC(scratch, PosedDocument, strip->panel_count + 1);
    const bool is_drawn = count == 1 || strip->first_level == 0;
    if (!sources || !prepare_posed(strip->work, documents, strip->settings, is_drawn, scratch, sources)) {
        return false;
    }
    strip->finest = model_of_level(sources, 0, scratch);
    for (uint32_t p = 0; !scratch->failed && p < strip->panel_count; p++) {
        const uint32_t level = strip->first_level + p;
        const Document *own = document_of(strip, documents, count, level);
        if (own == documents) {
            strip->panels[p] = level ? model_of_level(sources, level, scratch) : strip->finest;
        } else if (own && prepare_posed(strip->work, own, strip->settings, true, scratch, &sources[p + 1])) {
            strip->panels[p] = model_of_level(&sources[p + 1], 0, scratch);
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

static Shot frame(const PanelRow *strip) {
    const RenderSettings *settings = strip->settings;
    const double yaw = fmod(settings->yaw, 360) * (M_PI / 180);
    const double pitch = settings->pitch * (M_PI / 180);
    const Vec3 back = {sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)};
    const Vec3 right = {cos(yaw), 0, -sin(yaw)};
    Shot shot = {.camera = {.right = right, .up = kiln_cross(back, right), .forward = kiln_scale(back, -1)},
                 .width = KILN_MIN(settings->width, KILN_MAX_IMAGE_SIDE / strip->panel_count),
                 .height = settings->height};
    Camera *camera = &shot.camera;
    const Box bounds = kiln_camera_bounds(camera, strip->finest);
    kiln_camera_frame(camera, &bounds);
    camera->width /= FILL;
    camera->height /= FILL;
    for (uint32_t p = strip->first_level == 0; p < strip->panel_count; p++) {
        take_in(camera, strip->panels[p]);
    }
    const double pixel = KILN_MAX(camera->width / shot.width, camera->height / shot.height);
    camera->width = pixel * shot.width;
    camera->height = pixel * shot.height;
    shot.supersampling = shot.width * shot.height <= 640 * 640 ? 3 : 2;
    return shot;
}

static bool draw_panel(const PanelRow *strip, const Shot *shot, uint32_t index, const Bitmap *panel) {
    static const TableShape DRAWN = {"drawn", false, {"level", "triangles"}};
    static const Look LOOKS[] = {[SUBJECT_COLOR] = LOOK_LIT,
                                 [SUBJECT_AO] = LOOK_COLORS,
                                 [SUBJECT_NORMALS] = LOOK_NORMALS,
                                 [SUBJECT_LIGHTMAP] = LOOK_LIGHTMAP,
                                 [SUBJECT_WIREFRAME] = LOOK_WIREFRAME};
    const RenderSettings *settings = strip->settings;
    const Work *work = strip->work;
    const Model model = strip->panels[index];
    const uint32_t level = strip->first_level + index;
    const size_t triangles = kiln_model_triangle_count(model);
    if (!kiln_work_progress(work, "drawing", index, strip->panel_count) ||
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

static bool draw_panels(PanelRow *strip, Arena *arena, Bitmap *picture) {
    static const TableShape PICTURE = {"picture", true, {"width", "height"}};
    const Shot shot = frame(strip);
    const uint32_t count = strip->panel_count;
    const size_t row = (size_t)shot.width * 4;
    *picture = (Bitmap){shot.width * count, shot.height, KILN_ALLOC(arena, uint8_t, row * count * shot.height)};
    const Bitmap panel = {shot.width, shot.height,
                          count == 1 ? picture->rgba : KILN_ALLOC(&strip->scratch, uint8_t, row * shot.height)};
    for (uint32_t p = 0; p < count; p++) {
        if (!picture->rgba || !panel.rgba || !draw_panel(strip, &shot, p, &panel)) {
            return false;
        }
        for (size_t y = 0; count > 1 && y < shot.height; y++) {
            memcpy(picture->rgba + (y * count + p) * row, panel.rgba + y * row, row);
        }
    }
    kiln_report_add_row(strip->work->report, &PICTURE,
                        (const Cell[]){KILN_NUMBER(picture->width), KILN_NUMBER(picture->height)});
    return kiln_work_progress(strip->work, "drawing", count, count);
}

bool kiln_documents_draw(const Work *work, const Document *documents, uint32_t count, const RenderSettings *settings,
                         Arena *arena, Bitmap *picture) {
    PanelRow strip = {.work = work, .settings = settings};
    const uint32_t levels = count > 1 ? count : kiln_document_level_count(documents);
    const bool ok = levels && choose_levels(&strip, levels) && gather_models(&strip, documents, count) &&
                    draw_panels(&strip, arena, picture);
    if (strip.impostors.storage) {
        kiln_document_free(&strip.impostors);
    }
    kiln_storage_free(&strip.impostor_storage);
    kiln_arena_free(&strip.scratch);
    return ok;
}
