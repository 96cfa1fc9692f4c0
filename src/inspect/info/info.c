#include "inspect/info/info.h"

#include "gltf/json.h"
#include "inspect/info/bytes.h"
#include "query/scene.h"
#include "query/scene_stats.h"

enum {
    MAX_LEVELS = 32 // each takes a scene stats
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

static void describe_extensions(const InfoSubject *subject, const Document *declaring) {
    static const TableShape EXTENSIONS = {"extensions", false, {"name", "required"}};
    json_t *required = json_object();
    subject->arena->failed |= !required;
    for (uint32_t i = 0; required && i < declaring->extensions_required.count; i++) {
        subject->arena->failed |=
            json_object_set_new_nocheck(required, declaring->extensions_required.items[i], json_true()) != 0;
    }
    for (uint32_t i = 0; i < declaring->extensions_used.count; i++) {
        const char *name = declaring->extensions_used.items[i];
        kiln_report_add_row(subject->report, &EXTENSIONS,
                            (const Cell[]){KILN_TEXT(name), KILN_NUMBER(json_object_get(required, name) != NULL)});
    }
    json_decref(required);
}

// Reading undoes compression and forgets it, so these tables come from the file's own text.
static void describe_storage(const InfoSubject *subject, const Work *work, const kiln_read_options *settings) {
    Original original = {0};
    if (kiln_original_open(&original, work, settings, subject->document->storage->files.items[0].bytes)) {
        describe_extensions(subject, &original.document);
        kiln_describe_bytes(subject, &original);
    } else {
        subject->arena->failed = true;
    }
    kiln_original_close(&original);
}

bool kiln_describe(const Work *work, const Document *document, const kiln_read_options *read_with) {
    static void (*const WRITERS[])(const InfoSubject *) = {
        describe_asset,      kiln_describe_nodes, kiln_describe_meshes,  kiln_describe_materials, kiln_describe_images,
        kiln_describe_skins, kiln_describe_clips, kiln_describe_cameras, kiln_describe_lights,    kiln_describe_sockets,
    };
    Arena arena = {0};
    const InfoSubject subject = {document, kiln_hierarchy_with_levels(document, &arena), work->report, &arena};
    for (size_t i = 0; !arena.failed && i < KILN_COUNT_OF(WRITERS); i++) {
        WRITERS[i](&subject);
    }
    if (read_with) {
        describe_storage(&subject, work, read_with);
    } else {
        describe_extensions(&subject, document);
    }
    const bool ok = !arena.failed && !work->report->arena.failed;
    kiln_arena_free(&arena);
    return ok;
}
