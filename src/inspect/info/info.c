#include "inspect/info/info.h"

#include "gltf/json.h"
#include "query/scene.h"
#include "query/scene_stats.h"

void kiln_words_add(Words *words, const char *word) {
    if (!word || kiln_text_listed((kiln_strings){words->items, words->count}, word)) {
        return;
    }
    if (words->count < KILN_COUNT_OF(words->items)) {
        words->items[words->count++] = word;
    } else {
        words->has_more = true;
    }
}

Cell kiln_words_cell(const Words *words, Arena *arena) {
    const char *text = words->count ? words->items[0] : NULL;
    for (uint32_t i = 1; text && i < words->count + words->has_more; i++) {
        text = kiln_arena_format(arena, "%s, %s", text, i < words->count ? words->items[i] : "...");
    }
    return KILN_TEXT(text);
}

enum {
    MAX_LEVELS = 32 // each level costs a walk of the scene
};

static void describe_bounds(Report *report, const Box *box) {
    static const TableShape BOUNDS = {
        "bounds", true, {"minX", "minY", "minZ", "maxX", "maxY", "maxZ", "sizeX", "sizeY", "sizeZ"}};
    const Vec3 size = kiln_box_size(box);
    if (box->low.x <= box->high.x) {
        kiln_report_add_row(report, &BOUNDS,
                            (const Cell[]){KILN_NUMBER(box->low.x), KILN_NUMBER(box->low.y), KILN_NUMBER(box->low.z),
                                           KILN_NUMBER(box->high.x), KILN_NUMBER(box->high.y), KILN_NUMBER(box->high.z),
                                           KILN_NUMBER(size.x), KILN_NUMBER(size.y), KILN_NUMBER(size.z)});
    }
}

static void describe_levels(const InfoSubject *subject, SceneStats stats) {
    static const TableShape LEVELS = {"levels", false, {"level", "triangles", "vertices", "drawCalls"}};
    for (uint32_t level = 0; level < KILN_MIN(stats.level_count, MAX_LEVELS); level++) {
        subject->arena->failed |= level && !kiln_scene_stats_take(subject->document, level, &stats);
        kiln_report_add_row(subject->report, &LEVELS,
                            (const Cell[]){KILN_NUMBER(level), KILN_NUMBER(stats.triangles),
                                           KILN_NUMBER(stats.vertices), KILN_NUMBER(stats.draw_calls)});
    }
}

static void describe_asset(const InfoSubject *subject) {
    static const TableShape ASSET = {
        "asset",
        true,
        {"generator", "copyright", "scenes", "levels", "triangles", "vertices", "drawCalls", "gpuTextureBytes"}};
    const Document *document = subject->document;
    const json_t *asset = json_object_get(document->rest, "asset");
    SceneStats stats;
    subject->arena->failed |= !kiln_scene_stats_take(document, 0, &stats);
    kiln_report_add_row(subject->report, &ASSET,
                        (const Cell[]){KILN_TEXT(kiln_json_text_or(asset, "generator", NULL)),
                                       KILN_TEXT(kiln_json_text_or(asset, "copyright", NULL)),
                                       KILN_NUMBER(document->scenes.count), KILN_NUMBER(stats.level_count),
                                       KILN_NUMBER(stats.triangles), KILN_NUMBER(stats.vertices),
                                       KILN_NUMBER(stats.draw_calls), KILN_NUMBER(stats.texture_bytes)});
    describe_bounds(subject->report, &stats.bounds);
    describe_levels(subject, stats);
}

bool kiln_describe(const Work *work, const Document *document, const kiln_read_options *read_with) {
    static void (*const WRITERS[])(const InfoSubject *) = {
        describe_asset,      kiln_describe_nodes, kiln_describe_meshes,  kiln_describe_materials, kiln_describe_images,
        kiln_describe_skins, kiln_describe_clips, kiln_describe_cameras, kiln_describe_lights,    kiln_describe_sockets,
    };
    Arena arena = {0};
    const InfoSubject subject = {
        document,
        kiln_scene_view(document,
                        (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_SHOWN | SCENE_JOINTS | SCENE_SPANS},
                        &arena),
        work->report, &arena};
    for (size_t i = 0; !arena.failed && i < KILN_COUNT_OF(WRITERS); i++) {
        WRITERS[i](&subject);
    }
    kiln_describe_storage(&subject, work, read_with);
    return kiln_arena_finish(&arena) && !work->report->arena.failed;
}
