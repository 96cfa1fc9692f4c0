// The HTML report of a batch.
#pragma once

#include "api/batch_plan.h"
#include "api/call.h"
#include "inspect/page/summary.h"

// Zero is no page.
typedef struct BatchPage {
    const char *path;
    const char *command;
    FileInfo existing;
    atomic_bool is_input;    // an asset reads the file at that path
    AssetSummary *summaries; // one for each item
} BatchPage;

// Does nothing without a path. False after adding an error, or when memory runs out.
bool kiln_batch_page_prepare(BatchPage *page, BatchPlan *plan, Report *report);
// Is told of the files that an item has read. Any thread may call it.
void kiln_batch_page_guard(BatchPage *page, const InputFiles *files);
// `reports` has one for each item. False after adding an error to `outer`, or when memory runs out.
bool kiln_batch_page_write(const BatchPage *page, const BatchPlan *plan, kiln_report *const *reports,
                           kiln_report *outer);
void kiln_batch_page_free(BatchPage *page, const BatchPlan *plan);
