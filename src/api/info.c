// Describes files and documents.
#include "inspect/info/info.h"
#include "gltf/read.h"

#include "api/call.h"
#include "options/settings.h"

static bool describe_file(const Work *work, const char *input, const kiln_read_options *settings) {
    Storage storage = {0};
    Document document = {.storage = &storage};
    const bool ok = kiln_gltf_read_file(work, input, settings, &document) && kiln_describe(work, &document, settings);
    kiln_document_free(&document);
    kiln_storage_free(&storage);
    return ok;
}

kiln_status kiln_info_file(kiln_context *context, const char *input, const kiln_read_options *options,
                           kiln_report *report) {
    Call call;
    kiln_read_options reading;
    const bool usable = kiln_call_begin(&call, context, report, input) && input &&
                        kiln_resolve_read_options(options, call.work.report, &reading);
    kiln_report *file_report = usable ? kiln_report_add_file(call.report, input, NULL) : NULL;
    if (!file_report) {
        return kiln_call_end(&call, false);
    }
    Call file;
    kiln_call_begin_file(&file, &call, file_report);
    const kiln_status status = kiln_call_end(&file, describe_file(&file.work, input, &reading));
    kiln_call_end(&call, true);
    return status;
}

kiln_status kiln_info(kiln_context *context, const kiln_document *document, kiln_report *report) {
    Call call;
    return kiln_call_end(&call, kiln_call_begin(&call, context, report, document) && document &&
                                    kiln_describe(&call.work, &document->document, NULL));
}
