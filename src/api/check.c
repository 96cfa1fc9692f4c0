// Checks files and documents.
#include "check/check.h"
#include "api/batch.h"
#include "gltf/read.h"

typedef struct Checking {
    kiln_check_options options;
    Limits limits;
} Checking;

static FindingMode finding_mode_of(const Checking *checking) {
    return checking->options.strict ? FINDINGS_STRICT : FINDINGS_CHECKING;
}

// Work that was cut short must not pass for work that merely found errors.
static bool report_stop(const Work *work) {
    const bool is_cancelled = atomic_load(work->cancelled);
    return kiln_diagnose(work->report, is_cancelled ? CODE_CANCELLED : CODE_OUT_OF_MEMORY, KILN_WHOLE_FILE,
                         is_cancelled ? "the work was cancelled" : "memory ran out");
}

static bool examine(const Work *work, const Document *document, const Limits *limits) {
    return kiln_examine(&(Checker){work, work->report, (Document *)document, .limits = limits}) || report_stop(work);
}

// Whether the report has an error that ends reading, which no finding does.
static bool has_refusal(const Report *report) {
#define IS_ERROR(name, severity, fix) [CODE_##name] = SEVERITY_##severity == SEVERITY_ERROR,
    static const bool REFUSES[] = {KILN_CODES(IS_ERROR)};
#undef IS_ERROR
    bool refuses = false;
    for (uint32_t i = 0; i < report->diagnostics.count; i++) {
        const Code code = report->diagnostics.items[i].code;
        refuses |= code < KILN_COUNT_OF(REFUSES) && REFUSES[code];
    }
    return refuses;
}

static bool check_item(const Batch *batch, const Work *work, const BatchItem *item, Document *document) {
    const Checking *checking = batch->settings;
    work->report->finding_mode = finding_mode_of(checking);
    if (!kiln_gltf_read_file(work, item->input, &batch->reading, document)) {
        return !has_refusal(work->report) && report_stop(work);
    }
    const bool ok = examine(work, document, &checking->limits) && work->report->error_count == 0;
    AssetSummary *summary = kiln_batch_summary(batch, item);
    if (summary) {
        summary->before = kiln_figures_of(document, kiln_bytes_read(document));
        kiln_summary_draw(work, document, summary);
    }
    return ok;
}

kiln_status kiln_check_files(kiln_context *context, kiln_strings inputs, const kiln_read_options *read_options,
                             const kiln_check_options *options, kiln_report *report) {
    Checking checking = {0};
    Batch batch = {check_item, .settings = &checking, .page.command = "check"};
    const bool is_ready =
        kiln_batch_begin(&batch, context, inputs, read_options, report) &&
        kiln_resolve_check_options(options, batch.call.work.report, &checking.options, &checking.limits) &&
        kiln_batch_list((kiln_strings){inputs.items, inputs.count}, batch.call.work.report, &batch.plan);
    batch.page.path = checking.options.report;
    return kiln_batch_finish(&batch, is_ready);
}

kiln_status kiln_check(kiln_context *context, const kiln_document *document, const kiln_check_options *options,
                       kiln_report *report) {
    Call call;
    Checking checking;
    if (!kiln_call_begin(&call, context, report, document) || !document ||
        !kiln_resolve_check_options(options, call.work.report, &checking.options, &checking.limits)) {
        return kiln_call_end(&call, false);
    }
    call.work.report->finding_mode = finding_mode_of(&checking);
    return kiln_call_end(&call, examine(&call.work, &document->document, &checking.limits) &&
                                    call.work.report->error_count == call.errors_before);
}
