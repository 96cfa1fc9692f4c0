#include "api/call.h"
#include "api/stale_levels.h"
#include "bake/passes.h"
#include "gltf/clone.h"
#include "gltf/read.h"
#include "gltf/write.h"
#include "options/settings.h"
#include "query/scene.h"

#include <stdlib.h>

// Reads from `path` if it is set, and otherwise from `bytes`.
static kiln_status read_document(Call *call, const char *path, Bytes bytes, const kiln_read_options *options,
                                 kiln_document **result) {
    kiln_read_options reading;
    kiln_document *read =
        kiln_resolve_read_options(options, call->work.report, &reading) ? kiln_heap_zeroed(1, sizeof *read) : NULL;
    bool ok = read;
    if (ok) {
        read->document.storage = &read->storage;
        call->file = path;
        // What is too large is refused without a look at it.
        bytes.data =
            KILN_COPY(&read->storage.arena, uint8_t, bytes.data, bytes.size <= KILN_MAX_FILE_SIZE ? bytes.size : 0);
        ok = bytes.data && (path ? kiln_gltf_read_file(&call->work, path, &reading, &read->document)
                                 : kiln_gltf_read_memory(&call->work, bytes, &reading, &read->document));
    }
    *result = read;
    return kiln_call_end_with_document(call, ok, result);
}

kiln_status kiln_read_file(kiln_context *context, const char *path, const kiln_read_options *options,
                           kiln_document **document, kiln_report *report) {
    Call call;
    if (document) {
        *document = NULL;
    }
    return kiln_call_begin(&call, context, report, path && document) && document
               ? read_document(&call, path, (Bytes){0}, options, document)
               : kiln_call_end(&call, false);
}

kiln_status kiln_read_memory(kiln_context *context, const void *bytes, size_t size, const kiln_read_options *options,
                             kiln_document **document, kiln_report *report) {
    Call call;
    if (document) {
        *document = NULL;
    }
    return kiln_call_begin(&call, context, report, (bytes || !size) && document) && document
               ? read_document(&call, NULL, (Bytes){bytes, size}, options, document)
               : kiln_call_end(&call, false);
}

kiln_status kiln_bake(kiln_context *context, kiln_document *document, const kiln_bake_options *options,
                      kiln_report *report) {
    Call call;
    BakeSettings settings;
    if (!kiln_call_begin(&call, context, report, document) || !document ||
        !kiln_resolve_bake_options(options, call.work.report, &settings)) {
        return kiln_call_end(&call, false);
    }
    // An impostor must become a file too.
    settings.options.lod_style =
        document->document.level_files.is_chain ? KILN_LOD_STYLE_FILES : settings.options.lod_style;
    Document baked;
    call.work.report->finding_mode = settings.options.fix ? FINDINGS_FIXING : FINDINGS_SILENT;
    const bool ok = kiln_document_clone(&document->document, &document->storage, &baked) &&
                    kiln_run_passes(&call.work, &settings, &baked) &&
                    kiln_keep_level_images(&settings.options, &baked) && !call.work.report->arena.failed;
    const bool is_kept = ok && !settings.options.dry_run;
    kiln_document_free(is_kept ? &document->document : &baked);
    if (is_kept) {
        document->document = baked;
    }
    // Only the clone was left incomplete.
    document->storage.arena.failed = false;
    return kiln_call_end(&call, ok);
}

static bool write_file(const Work *work, const Document *document, const char *path) {
    uint64_t size;
    EarlierLevels earlier = kiln_earlier_levels_find(NULL, path);
    // The level files beside a model that is one of them are not an earlier bake's.
    const bool ok = kiln_write_with_levels(work, document, path, &size) &&
                    (kiln_is_level_file(document) ||
                     kiln_earlier_levels_remove(&earlier, document->level_files.count + 1, work->report));
    kiln_earlier_levels_free(&earlier);
    return ok;
}

kiln_status kiln_write_file(kiln_context *context, const kiln_document *document, const char *path,
                            kiln_report *report) {
    Call call;
    const bool ok = kiln_call_begin(&call, context, report, document && path) && document && path &&
                    (kiln_is_model_path(path) || kiln_diagnose(call.work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                                                               "%s ends in neither .glb nor .gltf", path)) &&
                    write_file(&call.work, &document->document, path);
    return kiln_call_end(&call, ok);
}

size_t kiln_document_file_count(const kiln_document *document) {
    return document->document.level_files.count + 1;
}

kiln_status kiln_write_memory(kiln_context *context, const kiln_document *document, void **bytes, size_t *size,
                              kiln_report *report) {
    return kiln_write_level_memory(context, document, 0, bytes, size, report);
}

kiln_status kiln_write_level_memory(kiln_context *context, const kiln_document *document, size_t level, void **bytes,
                                    size_t *size, kiln_report *report) {
    Call call;
    ByteBuffer glb = {0};
    kiln_clear_result(bytes, size);
    if (!kiln_call_begin(&call, context, report, document && bytes && size) || !document || !bytes || !size) {
        return kiln_call_end(&call, false);
    }
    const bool ok = level < kiln_document_file_count(document)
                        ? kiln_write_level(&call.work, &document->document, (uint32_t)level, &glb)
                        : kiln_diagnose(call.work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                                        "the document has no file for level %zu", level);
    *bytes = glb.data;
    *size = glb.size;
    return kiln_call_end_with_bytes(&call, ok, bytes, size);
}
