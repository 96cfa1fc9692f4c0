#include "api/batch.h"

#include "api/depfile.h"
#include "base/path.h"

uint64_t kiln_bytes_read(const Document *document) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < document->storage->files.count; i++) {
        size += document->storage->files.items[i].bytes.size;
    }
    return size;
}

bool kiln_batch_begin(Batch *batch, kiln_context *context, kiln_strings inputs, const kiln_read_options *options,
                      kiln_report *report) {
    bool present = true;
    for (size_t i = 0; present && i < inputs.count; i++) {
        present = inputs.items && inputs.items[i];
    }
    return kiln_call_begin(&batch->call, context, report, present) &&
           kiln_resolve_read_options(options, batch->call.work.report, &batch->reading);
}

AssetSummary *kiln_batch_summary(const Batch *batch, const BatchItem *item) {
    return batch->page.summaries ? &batch->page.summaries[item - batch->plan.items.items] : NULL;
}

static void run_item(void *context, size_t index) {
    Batch *batch = context;
    Call call;
    kiln_call_begin_file(&call, &batch->call, batch->reports[index]);
    Storage storage = {0};
    Document document = {.storage = &storage};
    const bool ok =
        !atomic_load(call.work.cancelled) && batch->job(batch, &call.work, &batch->plan.items.items[index], &document);
    kiln_batch_page_guard(&batch->page, &storage.files);
    kiln_document_free(&document);
    kiln_storage_free(&storage);
    batch->statuses[index] = kiln_call_end(&call, ok);
    kiln_work_progress(&batch->call.work, "files", atomic_fetch_add(&batch->done, 1) + 1, batch->plan.items.count);
}

static size_t memory_needed(void *context, size_t index) {
    return ((const Batch *)context)->costs[index];
}

// The data of a .gltf is not known before it is read, but mostly lies in a .bin of the same name.
static size_t estimate_cost(Arena *arena, const BatchItem *item) {
    enum {
        BYTES_PER_INPUT_BYTE = 6
    };
    const char *stem =
        kiln_text_ends_folded(item->input, ".gltf") ? kiln_path_without_suffix(arena, item->input) : NULL;
    const char *buffer = stem ? kiln_arena_format(arena, "%s.bin", stem) : NULL;
    return (item->info.size + (buffer ? kiln_file_info(buffer).size : 0)) * BYTES_PER_INPUT_BYTE;
}

static bool add_reports(Batch *batch) {
    batch->reports = KILN_ALLOC(&batch->plan.arena, kiln_report *, batch->plan.items.count);
    batch->statuses = KILN_ALLOC(&batch->plan.arena, kiln_status, batch->plan.items.count);
    batch->costs = KILN_ALLOC(&batch->plan.arena, size_t, batch->plan.items.count);
    bool ok = batch->reports && batch->statuses && batch->costs;
    for (uint32_t i = 0; ok && i < batch->plan.items.count; i++) {
        const BatchItem *item = &batch->plan.items.items[i];
        batch->reports[i] = kiln_report_add_file(batch->call.report, item->input, item->output);
        batch->costs[i] = estimate_cost(&batch->plan.arena, item);
        ok = batch->reports[i];
    }
    return ok;
}

static kiln_status run_all(Batch *batch) {
    // Without it, equal images are merely encoded again.
    batch->call.work.memo = batch->plan.items.count > 1 ? kiln_memo_create(batch->call.context->memo_budget) : NULL;
    kiln_work_progress(&batch->call.work, "files", 0, batch->plan.items.count);
    kiln_pool_for_admitted(batch->call.work.pool, batch->plan.items.count, run_item, memory_needed, batch);
    kiln_memo_destroy(batch->call.work.memo);
    kiln_status worst = batch->plan.incomplete ? KILN_FAILED : KILN_OK;
    for (uint32_t i = 0; i < batch->plan.items.count; i++) {
        worst = KILN_MAX(worst, batch->statuses[i]);
    }
    const bool ok = !batch->page.path || atomic_load(batch->call.work.cancelled) ||
                    kiln_batch_page_write(&batch->page, &batch->plan, batch->reports, batch->call.report);
    const kiln_status own = kiln_call_end(&batch->call, ok && (worst != KILN_OK || kiln_depfile_write(batch)));
    return KILN_MAX(worst, own);
}

kiln_status kiln_batch_finish(Batch *batch, bool is_ready) {
    const bool can_run = is_ready && kiln_depfile_check(batch) &&
                         kiln_batch_page_prepare(&batch->page, &batch->plan, batch->call.work.report) &&
                         add_reports(batch);
    const kiln_status status = can_run ? run_all(batch) : kiln_call_end(&batch->call, false);
    kiln_batch_page_free(&batch->page, &batch->plan);
    kiln_batch_plan_free(&batch->plan);
    return status;
}
