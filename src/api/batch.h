// Works through many files at once, on the same pool as the work inside each.
#pragma once

#include "api/batch_page.h"
#include "api/batch_plan.h"
#include "api/call.h"
#include "options/settings.h"

typedef struct Batch Batch;

// Is given an empty document, which is freed afterwards.
typedef bool BatchJob(const Batch *batch, const Work *work, const BatchItem *item, Document *document);

// Starts out zeroed, apart from the job and its settings.
struct Batch {
    BatchJob *job;
    const void *settings;
    Call call;
    kiln_read_options reading;
    BatchPlan plan;
    BatchPage page;      // the caller sets its path and command
    const char *depfile; // the caller sets it, or leaves it NULL
    kiln_report **reports;
    kiln_status *statuses;
    size_t *costs; // in bytes of memory
    atomic_size_t done;
};

// Begins the call. False after adding an error.
bool kiln_batch_begin(Batch *batch, kiln_context *context, kiln_strings inputs, const kiln_read_options *options,
                      kiln_report *report);
// Runs the job on each item of the plan if `is_ready`, ends the call, and frees the batch.
kiln_status kiln_batch_finish(Batch *batch, bool is_ready);

// Where a job leaves what the page shows of its item. NULL when there is no page.
AssetSummary *kiln_batch_summary(const Batch *batch, const BatchItem *item);

// The rest of a job that has had its document since `start`: runs the passes, writes it, and reports the totals.
bool kiln_batch_bake(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings,
                     Document *document, double start);

uint64_t kiln_bytes_read(const Document *document);
