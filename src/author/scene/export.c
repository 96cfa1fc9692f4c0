// The three ways out of a scene.
#include "api/call.h"
#include "author/scene/scene.h"
#include "gltf/write.h"
#include "options/table.h"

#include <stdlib.h>

static const kiln_scene_options DEFAULTS = {.space = KILN_SPACE_RIGHT_CCW, .up = KILN_SCENE_Y};

void kiln_scene_options_init(kiln_scene_options *options) {
    *options = DEFAULTS;
}

static bool resolve_options(const kiln_scene_options *given, Report *report, kiln_scene_options *options) {
    *options = given ? *given : DEFAULTS;
    if (options->space < KILN_SPACE_RIGHT_CCW || options->space > KILN_SPACE_LEFT_CCW) {
        return REFUSE(report, "`space` must be a handedness with a front-face order");
    }
    if (options->up != KILN_SCENE_Y && options->up != KILN_SCENE_Z) {
        return REFUSE(report, "`up` must be Y or Z");
    }
    return ((uint32_t)options->mirror <= KILN_SCENE_Z && options->mirror != options->up) ||
           REFUSE(report, "`mirror` must be an axis other than the one that is up");
}

static bool run_stages(SceneExport *job) {
    Document *document = job->document;
    document->rest = kiln_storage_keep(document->storage, json_pack("{s{ss}}", "asset", "version", "2.0"));
    const SceneDraws *draws = kiln_scene_write_materials(job) ? kiln_scene_write_nodes(job) : NULL;
    if (!draws || !kiln_scene_write_meshes(job, draws) || kiln_document_arena(document)->failed) {
        return false;
    }
    // Passes expect a document as the reader leaves it.
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        document->loaded_counts[kind] = kiln_object_count(document, kind);
        for (uint32_t i = 0; i < document->loaded_counts[kind]; i++) {
            kiln_object(document, kind, i)->origin = i;
        }
    }
    return true;
}

// NULL on failure.
static kiln_document *build(const Work *work, const kiln_scene *scene, const kiln_scene_options *options,
                            bool may_borrow) {
    SceneExport job = {work, scene, .may_borrow = may_borrow};
    if (!resolve_options(options, work->report, &job.options) || !kiln_scene_check(scene, work->report)) {
        return NULL;
    }
    kiln_document *built = kiln_heap_zeroed(1, sizeof *built);
    if (!built) {
        return NULL;
    }
    built->document.storage = &built->storage;
    job.document = &built->document;
    const bool ok = run_stages(&job);
    kiln_arena_free(&job.scratch);
    kiln_document_destroy(ok ? NULL : built);
    return ok ? built : NULL;
}

kiln_status kiln_scene_export_memory(kiln_context *context, const kiln_scene *scene, const kiln_scene_options *options,
                                     void **bytes, size_t *size, kiln_report *report) {
    Call call;
    kiln_clear_result(bytes, size);
    if (!kiln_call_begin(&call, context, report, scene && bytes && size) || !scene || !bytes || !size) {
        return kiln_call_end(&call, false);
    }
    ByteBuffer glb = {0};
    kiln_document *built = build(&call.work, scene, options, true);
    const bool ok = built && kiln_gltf_write_memory(&call.work, &built->document, &glb);
    kiln_document_destroy(built);
    *bytes = glb.data;
    *size = glb.size;
    return kiln_call_end_with_bytes(&call, ok, bytes, size);
}

kiln_status kiln_scene_export_file(kiln_context *context, const kiln_scene *scene, const kiln_scene_options *options,
                                   const char *path, kiln_report *report) {
    Call call;
    if (!kiln_call_begin(&call, context, report, scene && path) || !scene || !path) {
        return kiln_call_end(&call, false);
    }
    if (!kiln_is_model_path(path)) {
        return kiln_call_end(&call, REFUSE(call.work.report, "%s ends in neither .glb nor .gltf", path));
    }
    uint64_t size;
    kiln_document *built = build(&call.work, scene, options, true);
    const bool ok = built && kiln_gltf_write_files(&call.work, &(Destination){&built->document, path, &size}, 1,
                                                   &built->storage.files);
    kiln_document_destroy(built);
    return kiln_call_end(&call, ok);
}

kiln_status kiln_scene_export_document(kiln_context *context, const kiln_scene *scene,
                                       const kiln_scene_options *options, kiln_document **document,
                                       kiln_report *report) {
    Call call;
    if (document) {
        *document = NULL;
    }
    if (!kiln_call_begin(&call, context, report, scene && document) || !scene || !document) {
        return kiln_call_end(&call, false);
    }
    *document = build(&call.work, scene, options, false);
    return kiln_call_end_with_document(&call, *document, document);
}
