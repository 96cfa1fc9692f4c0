// Bakes many files at once, on the same pool as the work inside each.
#include "api/batch_plan.h"
#include "api/call.h"
#include "api/options.h"
#include "passes/level_files.h"
#include "passes/passes.h"

typedef struct BatchRun {
    Call call;
    Reading reading;
    BakeSettings settings;
    BatchPlan plan;
    kiln_report **reports;
    kiln_status *statuses;
    atomic_size_t done;
} BatchRun;

static uint64_t bytes_read(const Storage *storage) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < storage->files.count; i++) {
        size += storage->files.items[i].bytes.size;
    }
    return size;
}

static bool bake_item(const BatchRun *run, const Work *work, const BatchItem *item) {
    if (item->overwrites_input) {
        return kiln_diagnose(work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite an input",
                             item->output);
    }
    const double start = kiln_machine_seconds();
    BakeSettings settings = run->settings;
    if (item->has_level_files && (kiln_wants_levels(&settings.lod) || settings.impostor.kind != IMPOSTOR_NONE)) {
        kiln_diagnose(work->report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE,
                      "the file gets no levels: it is one of several inputs that are named as levels of one model");
        settings.lod = (LodSettings){0};
        settings.impostor = (ImpostorSettings){0};
    }
    Storage storage = {0};
    Document document = {.storage = &storage};
    uint64_t written = 0;
    const bool ok =
        !atomic_load(work->cancelled) && kiln_gltf_read_file(work, item->input, &run->reading.settings, &document) &&
        kiln_run_passes(work, &settings, &document) && kiln_write_with_levels(work, &document, item->output, &written);
    if (ok) {
        kiln_report_totals(work->report, bytes_read(&storage), written, kiln_machine_seconds() - start);
    }
    kiln_document_free(&document);
    kiln_storage_free(&storage);
    return ok;
}

static void run_item(void *context, size_t index) {
    BatchRun *run = context;
    Call call;
    kiln_call_begin_file(&call, &run->call, run->reports[index]);
    run->statuses[index] = kiln_call_end(&call, bake_item(run, &call.work, &run->plan.items.items[index]));
    kiln_work_progress(&run->call.work, "files", atomic_fetch_add(&run->done, 1) + 1, run->plan.items.count);
}

static size_t memory_needed(void *context, size_t index) {
    enum {
        BYTES_PER_INPUT_BYTE = 6
    };
    return ((const BatchRun *)context)->plan.items.items[index].info.size * BYTES_PER_INPUT_BYTE;
}

static bool prepare(BatchRun *run, kiln_strings inputs, const char *output) {
    if (!kiln_batch_plan((TextList){inputs.items, inputs.count}, output, run->call.work.report, &run->plan)) {
        return false;
    }
    if (run->settings.lightmap.preview && run->plan.items.count > 1) {
        return kiln_diagnose(run->call.work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                             "--lightmap-preview names one file, and so takes one input");
    }
    run->reports = KILN_ALLOC(&run->plan.arena, kiln_report *, run->plan.items.count);
    run->statuses = KILN_ALLOC(&run->plan.arena, kiln_status, run->plan.items.count);
    bool ok = run->reports && run->statuses;
    for (uint32_t i = 0; ok && i < run->plan.items.count; i++) {
        const BatchItem *item = &run->plan.items.items[i];
        run->reports[i] = kiln_report_add_file(run->call.report, item->input, item->output);
        ok = run->reports[i];
    }
    return ok;
}

static kiln_status run_all(BatchRun *run) {
    // Without it, equal images are merely encoded again.
    run->call.work.memo = run->plan.items.count > 1 ? kiln_memo_create(kiln_machine_memory() / 16) : NULL;
    kiln_work_progress(&run->call.work, "files", 0, run->plan.items.count);
    kiln_pool_for_admitted(run->call.work.pool, run->plan.items.count, run_item, memory_needed, run);
    kiln_memo_destroy(run->call.work.memo);
    kiln_status worst = run->plan.incomplete ? KILN_FAILED : KILN_OK;
    for (uint32_t i = 0; i < run->plan.items.count; i++) {
        worst = KILN_MAX(worst, run->statuses[i]);
    }
    kiln_call_end(&run->call, true);
    return worst;
}

kiln_status kiln_bake_files(kiln_context *context, kiln_strings inputs, const char *output,
                            const kiln_read_options *read_options, const kiln_bake_options *bake_options,
                            kiln_report *report) {
    bool present = output;
    for (size_t i = 0; present && i < inputs.count; i++) {
        present = inputs.items && inputs.items[i];
    }
    BatchRun run = {0};
    const bool ready = kiln_call_begin(&run.call, context, report, present) &&
                       kiln_resolve_read_options(read_options, run.call.work.report, &run.reading) &&
                       kiln_resolve_bake_options(bake_options, run.call.work.report, &run.settings) &&
                       prepare(&run, inputs, output);
    const kiln_status status = ready ? run_all(&run) : kiln_call_end(&run.call, false);
    kiln_batch_plan_free(&run.plan);
    return status;
}
