// Bakes files and folders.
#include "api/batch.h"
#include "api/depfile.h"
#include "api/file_options.h"
#include "api/outputs/outputs.h"
#include "api/stale_levels.h"
#include "bake/passes.h"
#include "gltf/read.h"

static bool bake_document(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings,
                          Document *document, double start) {
    work->report->finding_mode = settings->options.fix ? FINDINGS_FIXING : FINDINGS_SILENT;
    AssetSummary *summary = kiln_batch_summary(batch, item);
    if (summary) {
        summary->before = kiln_figures_of(document, kiln_bytes_read(document));
    }
    uint64_t written = 0;
    const char *compression = document->compression_required.count ? document->compression_required.items[0] : NULL;
    const bool ok = kiln_run_passes(work, settings, document) && kiln_keep_level_images(&settings->options, document) &&
                    (settings->options.dry_run || kiln_write_with_levels(work, document, item->output, &written));
    if (ok && compression && !settings->options.compress && written > kiln_bytes_read(document)) {
        kiln_diagnose(work->report, CODE_COMPRESSION_UNDONE, KILN_WHOLE_FILE,
                      "the output is larger than the input, which was packed with %s", compression);
    }
    if (ok) {
        kiln_report_totals(work->report, kiln_bytes_read(document),
                           settings->options.dry_run ? __builtin_nan("") : (double)written,
                           kiln_machine_seconds() - start);
    }
    if (ok && summary) {
        summary->after = kiln_figures_of(document, written);
        kiln_summary_draw(work, document, summary);
    }
    return ok;
}

// Level files that other items of the batch write are theirs.
static EarlierLevels find_earlier_levels(const BatchItem *item, const BakeSettings *settings) {
    return settings->options.dry_run || item->has_level_files ? (EarlierLevels){0}
                                                              : kiln_earlier_levels_find(item->input, item->output);
}

// The report tells how many files there are now, whether they were baked or came from the cache.
static bool remove_earlier_levels(EarlierLevels *earlier, Report *report) {
    const Table *files = kiln_report_table(report, "levelFiles");
    return kiln_earlier_levels_remove(earlier, files ? files->cells.count / files->width : 1, report);
}

bool kiln_batch_bake(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings,
                     Document *document, double start) {
    EarlierLevels earlier = find_earlier_levels(item, settings);
    const bool ok =
        bake_document(batch, work, item, settings, document, start) && remove_earlier_levels(&earlier, work->report);
    kiln_earlier_levels_free(&earlier);
    return ok;
}

// A page is drawn from the document, a dry run has no output, and only work that is done can be timed.
static bool uses_cache(const Batch *batch, const Work *work, const BakeSettings *settings) {
    return work->cache && !batch->page.path && !settings->options.dry_run && !settings->options.timings;
}

static bool restore_or_bake(const Batch *batch, const Work *plain, const BatchItem *item, const BakeSettings *settings,
                            Document *document) {
    const double start = kiln_machine_seconds();
    const kiln_read_options *reading = &batch->reading;
    DependencyLog dependency_log = {.is_for_cache = uses_cache(batch, plain, settings)};
    Work work = *plain;
    work.dependency_log = &dependency_log;
    CachedBake cached = {&work, item->input, item->output, reading, settings, .renews_times = batch->depfile};
    EarlierLevels earlier = find_earlier_levels(item, settings);
    bool ok = dependency_log.is_for_cache && kiln_outputs_restore(&cached);
    if (ok) {
        batch->reports[item - batch->plan.items.items]->is_cached = true;
        kiln_report_totals(work.report, cached.bytes_before, cached.bytes_after, kiln_machine_seconds() - start);
    } else {
        ok = kiln_gltf_read_file(&work, item->input, reading, document) &&
             bake_document(batch, &work, item, settings, document, start);
        if (ok && dependency_log.is_for_cache) {
            kiln_outputs_store(&cached, &document->storage->files);
        }
    }
    ok = ok && remove_earlier_levels(&earlier, work.report) && kiln_list_sources(batch, &work, item, settings);
    kiln_earlier_levels_free(&earlier);
    kiln_dependency_log_free(&dependency_log);
    return ok;
}

static bool bake_item(const Batch *batch, const Work *work, const BatchItem *item, Document *document) {
    if (item->overwrites_input) {
        return kiln_diagnose(work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite an input",
                             item->output);
    }
    BakeSettings settings = *item->settings;
    work->report->finding_mode = settings.options.fix ? FINDINGS_FIXING : FINDINGS_SILENT;
    if (item->has_level_files &&
        (kiln_wants_levels(&settings.options) || settings.options.impostor != KILN_IMPOSTOR_NONE)) {
        kiln_diagnose(work->report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE,
                      "the file gets no levels: it is one of several inputs that are named as levels of one model");
        settings.options.lod = settings.options.lod_coverage = (kiln_numbers){0};
        settings.options.lod_auto = settings.options.lod_bones = false;
        settings.options.lod_skip = (kiln_strings){0};
        settings.options.impostor = KILN_IMPOSTOR_NONE;
    }
    return restore_or_bake(batch, work, item, &settings, document);
}

static bool plan_outputs(Batch *batch, const BakeSettings *settings, kiln_strings inputs, const char *output) {
    Report *report = batch->call.work.report;
    batch->plan.shared_textures = settings->options.shared_textures;
    if (!output && settings->options.dry_run) {
        return kiln_batch_list((kiln_strings){inputs.items, inputs.count}, report, &batch->plan);
    }
    return kiln_batch_plan((kiln_strings){inputs.items, inputs.count}, output ? output : "", report, &batch->plan);
}

kiln_status kiln_bake_files(kiln_context *context, kiln_strings inputs, const char *output,
                            const kiln_read_options *read_options, const kiln_bake_options *bake_options,
                            kiln_report *report) {
    BakeSettings settings = {0};
    Batch batch = {bake_item, .settings = &settings, .page.command = "bake"};
    batch.plan = (BatchPlan){.choose = kiln_choose_file_options, .choice = &settings};
    const bool is_ready = kiln_batch_begin(&batch, context, inputs, read_options, report) &&
                          kiln_resolve_bake_options(bake_options, batch.call.work.report, &settings) &&
                          plan_outputs(&batch, &settings, inputs, output);
    batch.page.path = settings.options.dry_run ? NULL : settings.options.report;
    batch.depfile = settings.options.dry_run ? NULL : settings.options.depfile;
    return kiln_batch_finish(&batch, is_ready);
}
