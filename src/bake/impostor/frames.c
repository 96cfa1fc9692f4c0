// Chooses where the frames of each kind of impostor look from, draws them, and packs them into two images.
#include "bake/impostor/frames.h"

#include "image/cutout.h"
#include "image/dilate.h"
#include "image/encode.h"
#include "image/grid.h"

static const Vec3 UP = {0, 1, 0};

// By Taylor series, since sin() rounds differently from one C library to the next.
Vec3 kiln_horizon_direction(double turns) {
    const double quarters = floor(turns * 4 + 0.5);
    const double angle = (turns - quarters / 4) * 2 * M_PI;
    Vec3 term = {angle, 0, 1};
    Vec3 sum = term;
    for (int n = 2; n <= 20; n += 2) {
        term = (Vec3){term.x * -angle * angle / (n * (n + 1)), 0, term.z * -angle * angle / (n * (n - 1))};
        sum = kiln_add(sum, term);
    }
    for (int quarter = 0; quarter < ((int)quarters & 3); quarter++) {
        sum = (Vec3){sum.z, 0, 0 - sum.x};
    }
    return sum;
}

// Sums over a model's triangles, about the middle of its bounds.
typedef struct Survey {
    Box bounds;
    Vec3 middle;
    Box foot; // of the corners in its lowest tenth
    double reach;
    double level_reach; // from the vertical through the middle
    double area;
    Vec3 moment;
    double xx, xz, zz;
} Survey;

static void survey_triangle(Survey *survey, const Vec3 corners[3]) {
    const double area = kiln_length(kiln_cross(kiln_sub(corners[1], corners[0]), kiln_sub(corners[2], corners[0])));
    for (int c = 0; c < 3; c++) {
        const Vec3 p = corners[c];
        if (p.y <= -0.4 * (survey->bounds.high.y - survey->bounds.low.y)) {
            kiln_box_include(&survey->foot, p);
        }
        survey->reach = KILN_MAX(survey->reach, kiln_dot(p, p));
        survey->level_reach = KILN_MAX(survey->level_reach, p.x * p.x + p.z * p.z);
        survey->area += area;
        survey->moment = kiln_add(survey->moment, kiln_scale(p, area));
        survey->xx += area * p.x * p.x;
        survey->xz += area * p.x * p.z;
        survey->zz += area * p.z * p.z;
    }
}

static Survey survey_model(Model model) {
    Survey survey = {kiln_model_bounds(model), .foot = KILN_EMPTY_BOX};
    survey.middle = kiln_box_centre(&survey.bounds);
    for (const Instance *placed = model.instances; placed < model.instances + model.count; placed++) {
        const Geometry *geometry = placed->geometry;
        for (size_t t = 0; t < geometry->triangle_count; t++) {
            Vec3 corners[3];
            for (size_t c = 0; c < 3; c++) {
                const Vec3 own = kiln_vec3_load(geometry->positions + (size_t)geometry->indices[t * 3 + c] * 3);
                corners[c] = kiln_sub(kiln_transform_point(&placed->transform, own), survey.middle);
            }
            survey_triangle(&survey, corners);
        }
    }
    survey.reach = sqrt(survey.reach);
    survey.level_reach = sqrt(survey.level_reach);
    return survey;
}

static double within(double value, double reach) {
    return KILN_MIN(KILN_MAX(value, -reach), reach);
}

// Cards cross where the model stands, so that they all show its trunk in one place.
static Vec3 crossing_of(const Survey *survey) {
    const Vec3 size = kiln_box_size(&survey->bounds);
    const Vec3 foot = survey->foot.low.x <= survey->foot.high.x ? kiln_box_centre(&survey->foot) : (Vec3){0};
    const double height = survey->area > 0 ? survey->moment.y / survey->area : 0;
    return kiln_add(survey->middle, (Vec3){within(foot.x, size.x / 4), height, within(foot.z, size.z / 4)});
}

// The direction that a long model is thinnest in, and +Z for a round one.
static Vec3 broadside_of(const Survey *survey) {
    const Vec3 moment = survey->moment;
    const double area = survey->area > 0 ? survey->area : 1;
    const double xx = survey->xx - moment.x * moment.x / area;
    const double xz = survey->xz - moment.x * moment.z / area;
    const double zz = survey->zz - moment.z * moment.z / area;
    const double spread = sqrt((xx - zz) * (xx - zz) + 4 * xz * xz);
    if (!(spread > (xx + zz) / 3)) {
        return (Vec3){0, 0, 1};
    }
    const double least = (xx + zz - spread) / 2;
    return kiln_normalize(xx >= zz ? (Vec3){-xz, 0, xx - least} : (Vec3){zz - least, 0, -xz});
}

// An empty margin keeps a filter from reaching the next frame, down to the mip in which it is half a texel.
static double side_with_margin(double side, uint32_t size) {
    return side * size / (size - 2 * KILN_MAX(size / 32, 1));
}

static void plan_pair(Model model, const Survey *survey, const Frames *frames, Vec3 normal, Vec3 up,
                      ImpostorFrame *pair) {
    Camera camera = {frames->axis, kiln_cross(up, normal), up, .forward = kiln_scale(normal, -1)};
    const Box seen = kiln_camera_bounds(&camera, model);
    const Vec3 size = kiln_box_size(&seen);
    camera.origin = kiln_add(camera.origin, kiln_add(kiln_scale(camera.right, seen.low.x + size.x / 2),
                                                     kiln_scale(camera.up, seen.low.y + size.y / 2)));
    camera.width = camera.height =
        side_with_margin(KILN_MAX(KILN_MAX(size.x, size.y), survey->reach / 1000), frames->size);
    pair[0].camera = camera;
    camera.right = kiln_scale(camera.right, -1);
    camera.forward = normal;
    pair[1].camera = camera;
}

static void plan_cards(Model model, const Survey *survey, Frames *frames) {
    const Vec3 front = broadside_of(survey);
    const uint32_t upright = frames->count - 2;
    frames->axis = crossing_of(survey);
    for (uint32_t i = 0; i < upright; i += 2) {
        const Vec3 turn = kiln_horizon_direction((double)i / 2 / upright);
        const Vec3 normal = kiln_add(kiln_scale(front, turn.z), kiln_scale(kiln_cross(UP, front), turn.x));
        plan_pair(model, survey, frames, normal, UP, &frames->items[i]);
    }
    plan_pair(model, survey, frames, UP, kiln_scale(front, -1), &frames->items[upright]);
}

static Vec3 hemisphere_direction(uint32_t column, uint32_t row, uint32_t side) {
    const int last = (int)side - 1;
    const double x = (int)column - (int)row;
    const double z = (int)(column + row) - last;
    return kiln_normalize((Vec3){x, last - fabs(x) - fabs(z), z});
}

static void plan_billboard(const Survey *survey, bool is_strip, Frames *frames) {
    const double side =
        is_strip ? KILN_MAX(2 * survey->level_reach, kiln_box_size(&survey->bounds).y) : 2 * survey->reach;
    frames->axis = survey->middle;
    for (uint32_t i = 0; i < frames->count; i++) {
        Camera *camera = &frames->items[i].camera;
        *camera = kiln_camera_facing(
            is_strip ? kiln_horizon_direction((double)i / frames->count)
                     : hemisphere_direction(i % frames->columns, i / frames->columns, frames->columns));
        camera->origin = survey->middle;
        camera->width = camera->height = side_with_margin(side, frames->size);
    }
}

Frames kiln_frames_plan(Model model, const kiln_bake_options *settings, Arena *arena) {
    const uint32_t asked = settings->impostor_frames;
    Frames frames = {.count = settings->impostor == KILN_IMPOSTOR_CARDS   ? asked + 2
                              : settings->impostor == KILN_IMPOSTOR_STRIP ? asked
                                                                          : asked * asked,
                     .columns = asked,
                     .size = settings->impostor_size};
    frames.items = KILN_ZEROED(arena, ImpostorFrame, frames.count);
    const Survey survey = survey_model(model);
    if (frames.items && settings->impostor == KILN_IMPOSTOR_CARDS) {
        plan_cards(model, &survey, &frames);
    } else if (frames.items) {
        plan_billboard(&survey, settings->impostor == KILN_IMPOSTOR_STRIP, &frames);
    }
    return frames;
}

typedef struct Drawing {
    const Work *work;
    Model model;
    const Frames *frames;
    bool with_depths;
    bool blends;
} Drawing;

// Until they are dilated, the normals have the albedo's alpha.
static bool finish_frame(const Drawing *drawing, const ImpostorFrame *frame, const float *normals) {
    const size_t texels = (size_t)frame->albedo.width * frame->albedo.height;
    size_t covered = 0;
    for (size_t i = 0; i < texels; i++) {
        const Float4 world = {normals[i * 3], normals[i * 3 + 1], normals[i * 3 + 2], 0};
        kiln_normal_store(kiln_frame_axes(frame, world), frame->normals.rgba + i * 4);
        const uint8_t alpha = frame->normals.rgba[i * 4 + 3] = frame->albedo.rgba[i * 4 + 3];
        covered += !drawing->blends ? alpha : alpha >= KILN_FAINTEST ? 255 : 0;
    }
    const bool ok = kiln_dilate(&frame->albedo) && kiln_dilate(&frame->normals);
    for (size_t i = 0; i < texels; i++) {
        frame->normals.rgba[i * 4 + 3] = 255;
    }
    if (!drawing->frames->is_blended) {
        // Window panes, and twigs that are thinner than half a texel, would all fail the alpha test.
        kiln_match_one_coverage(&frame->albedo, KILN_IMPOSTOR_CUTOFF, (double)covered / 255 / (double)texels, false);
    }
    return ok;
}

static bool draw_frame(void *context, size_t index, Arena *results) {
    const Drawing *drawing = context;
    const uint32_t size = drawing->frames->size;
    const size_t texels = (size_t)size * size;
    ImpostorFrame *frame = &drawing->frames->items[index];
    frame->albedo = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->normals = (Bitmap){size, size, kiln_arena_alloc(results, texels, 4)};
    frame->depths = drawing->with_depths ? KILN_ALLOC(results, float, texels) : NULL;
    Arena scratch = {0};
    const Layers layers = {frame->albedo.rgba, KILN_ALLOC(&scratch, float, texels * 3), .depths = frame->depths};
    const bool ok =
        layers.normals && !results->failed &&
        kiln_render_layers(drawing->work->pool, drawing->model, &(Shot){frame->camera, size, size, 2}, &layers) &&
        finish_frame(drawing, frame, layers.normals);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_frames_render(const Work *work, Model model, bool with_depths, Frames *frames, Arena *arena) {
    Drawing drawing = {work, model, frames, with_depths, kiln_model_blends(model)};
    return kiln_work_run(work, &(Jobs){frames->count, draw_frame, .context = &drawing}, arena);
}

typedef struct Packing {
    const Frames *frames;
    Atlases *atlases;
} Packing;

static bool pack_layer(void *context, size_t index, Arena *results) {
    const Packing *packing = context;
    const Frames *frames = packing->frames;
    const bool is_albedo = index == 0;
    const FrameGrid grid = {frames->columns, kiln_frames_rows(frames)};
    Arena scratch = {0};
    Bitmap atlas = {grid.columns * frames->size, grid.rows * frames->size, NULL};
    atlas.rgba = kiln_arena_zeroed(&scratch, (size_t)atlas.width * atlas.height, 4);
    for (uint32_t i = 0; atlas.rgba && i < frames->count; i++) {
        kiln_grid_put(&atlas, grid, i, is_albedo ? &frames->items[i].albedo : &frames->items[i].normals);
    }
    const bool ok =
        atlas.rgba && kiln_image_encode(&atlas, (ImageEncoding){IMAGE_FORMAT_PNG, .has_alpha = is_albedo}, results,
                                        is_albedo ? &packing->atlases->albedo : &packing->atlases->normals);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_frames_pack(const Work *work, const Frames *frames, Arena *arena, Atlases *atlases) {
    Packing packing = {frames, atlases};
    return kiln_work_run(work, &(Jobs){2, pack_layer, .context = &packing}, arena);
}
