// Checks files and documents.
#include "api/batch.h"
#include "passes/doctor/doctor.h"

// An exam that was cut short must not pass for one that merely found errors.
static bool examine(const Work *work, const Document *document, const Limits *limits) {
    const bool is_complete =
        kiln_examine(&(Exam){work, work->report, (Document *)document, limits}) && !work->report->arena.failed;
    const bool is_cancelled = atomic_load(work->cancelled);
    return is_complete || kiln_diagnose(work->report, is_cancelled ? CODE_CANCELLED : CODE_OUT_OF_MEMORY,
                                        KILN_WHOLE_FILE, is_cancelled ? "the work was cancelled" : "memory ran out");
}

static bool check_item(const Batch *batch, const Work *work, const BatchItem *item, Document *document) {
    const Checking *checking = batch->settings;
    work->report->stance = checking->stance;
    if (!kiln_gltf_read_file(work, item->input, &batch->reading.settings, document)) {
        return false;
    }
    const bool ok = examine(work, document, &checking->limits) && work->report->error_count == 0;
    Portrait *portrait = kiln_batch_portrait(batch, item);
    if (portrait) {
        portrait->before = kiln_figures_of(document, kiln_bytes_read(document));
        kiln_portrait_draw(work, document, portrait);
    }
    return ok;
}

kiln_status kiln_check_files(kiln_context *context, kiln_strings inputs, const kiln_read_options *read_options,
                             const kiln_check_options *options, kiln_report *report) {
    Checking checking = {0};
    Batch batch = {check_item, .settings = &checking, .page.command = "check"};
    const bool is_ready = kiln_batch_begin(&batch, context, inputs, read_options, report) &&
                          kiln_resolve_check_options(options, batch.call.work.report, &checking) &&
                          kiln_batch_list((TextList){inputs.items, inputs.count}, batch.call.work.report, &batch.plan);
    batch.page.path = checking.page;
    return kiln_batch_finish(&batch, is_ready);
}

kiln_status kiln_check(kiln_context *context, const kiln_document *document, const kiln_check_options *options,
                       kiln_report *report) {
    Call call;
    Checking checking;
    if (!kiln_call_begin(&call, context, report, document) || !document ||
        !kiln_resolve_check_options(options, call.work.report, &checking)) {
        return kiln_call_end(&call, false);
    }
    call.work.report->stance = checking.stance;
    return kiln_call_end(&call, examine(&call.work, &document->document, &checking.limits) &&
                                    call.work.report->error_count == call.errors_before);
}
