#include "api/batch_page.h"

#include "inspect/page/page.h"
#include "options/settings.h"

bool kiln_batch_page_prepare(BatchPage *page, BatchPlan *plan, Report *report) {
    if (!page->path) {
        return true;
    }
    // Else `--report *.glb` would replace the first model.
    if (!kiln_text_ends_folded(page->path, ".html") && !kiln_text_ends_folded(page->path, ".htm")) {
        return REFUSE(report, "--report must end in .html: %s", page->path);
    }
    page->existing = kiln_file_info(page->path);
    page->summaries = KILN_ZEROED(&plan->arena, AssetSummary, plan->items.count);
    for (uint32_t i = 0; page->summaries && i < plan->items.count; i++) {
        const FileInfo info = plan->items.items[i].info;
        page->summaries[i].before.bytes = info.kind == FILE_REGULAR ? info.size : 0;
    }
    return page->summaries;
}

void kiln_batch_page_guard(BatchPage *page, const InputFiles *files) {
    if (page->existing.kind == FILE_REGULAR && kiln_files_include(files, page->existing.id)) {
        atomic_store(&page->is_input, true);
    }
}

// The JSON of a report without its tables and files.
static char *findings_of(const kiln_report *report) {
    kiln_report bare = *report;
    bare.own.tables.count = 0;
    bare.files.count = 0;
    return kiln_report_json(&bare);
}

static bool write_assets(OutputFile *file, const BatchPage *page, uint32_t count, kiln_report *const *reports,
                         const kiln_report *outer) {
    char *findings = findings_of(outer);
    bool ok = findings && kiln_page_begin(file, page->command, findings);
    kiln_heap_free(findings);
    for (uint32_t i = 0; ok && i < count; i++) {
        findings = findings_of(reports[i]);
        ok = findings && kiln_page_add(file, findings, &page->summaries[i]);
        kiln_heap_free(findings);
    }
    return ok;
}

bool kiln_batch_page_write(const BatchPage *page, const BatchPlan *plan, kiln_report *const *reports,
                           kiln_report *outer) {
    if (atomic_load(&page->is_input)) {
        return kiln_diagnose(&outer->own, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite an input",
                             page->path);
    }
    Failure failure = {0};
    OutputFile *file = kiln_output_open(page->path, &failure);
    const bool ok = file &&
                    (write_assets(file, page, plan->items.count, reports, outer) || kiln_fail_memory(&failure)) &&
                    kiln_page_end(file, &failure);
    kiln_output_close(file);
    return ok || kiln_diagnose(&outer->own, failure.out_of_memory ? CODE_OUT_OF_MEMORY : CODE_FILE_UNWRITABLE,
                               KILN_WHOLE_FILE, "%s cannot be written: %s", page->path, failure.cause);
}

void kiln_batch_page_free(BatchPage *page, const BatchPlan *plan) {
    for (uint32_t i = 0; page->summaries && i < plan->items.count; i++) {
        kiln_arena_free(&page->summaries[i].arena);
    }
}
