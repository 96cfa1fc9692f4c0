// Bakes files and folders.
#include "api/batch.h"
#include "api/file_options.h"
#include "passes/level_files.h"
#include "passes/passes.h"

bool kiln_batch_bake(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings,
                     Document *document, double start) {
    work->report->stance = settings->fix ? STANCE_FIXING : STANCE_SILENT;
    Portrait *portrait = kiln_batch_portrait(batch, item);
    if (portrait) {
        portrait->before = kiln_figures_of(document, kiln_bytes_read(document));
    }
    uint64_t written = 0;
    const char *compression = document->compression_required.count ? document->compression_required.items[0] : NULL;
    const bool ok = kiln_run_passes(work, settings, document) &&
                    (settings->is_dry_run || kiln_write_with_levels(work, document, item->output, &written));
    if (ok && compression && !settings->packing.compress && written > kiln_bytes_read(document)) {
        kiln_diagnose(work->report, CODE_COMPRESSION_UNDONE, KILN_WHOLE_FILE,
                      "the output is larger than the input, which was packed with %s", compression);
    }
    if (ok) {
        kiln_report_totals(work->report, kiln_bytes_read(document),
                           settings->is_dry_run ? __builtin_nan("") : (double)written, kiln_machine_seconds() - start);
    }
    if (ok && portrait) {
        portrait->after = kiln_figures_of(document, written);
        kiln_portrait_draw(work, document, portrait);
    }
    return ok;
}

static bool bake_item(const Batch *batch, const Work *work, const BatchItem *item, Document *document) {
    if (item->overwrites_input) {
        return kiln_diagnose(work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE, "writing %s would overwrite an input",
                             item->output);
    }
    const double start = kiln_machine_seconds();
    BakeSettings settings = *item->settings;
    work->report->stance = settings.fix ? STANCE_FIXING : STANCE_SILENT;
    if (item->has_level_files && (kiln_wants_levels(&settings.lod) || settings.impostor.kind != IMPOSTOR_NONE)) {
        kiln_diagnose(work->report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE,
                      "the file gets no levels: it is one of several inputs that are named as levels of one model");
        settings.lod = (LodSettings){0};
        settings.impostor = (ImpostorSettings){0};
    }
    if (!kiln_gltf_read_file(work, item->input, &batch->reading.settings, document)) {
        return false;
    }
    return kiln_batch_bake(batch, work, item, &settings, document, start);
}

static bool plan_outputs(Batch *batch, const BakeSettings *settings, kiln_strings inputs, const char *output) {
    Report *report = batch->call.work.report;
    batch->plan.shared_textures = settings->shared_textures;
    if (!output && settings->is_dry_run) {
        return kiln_batch_list((TextList){inputs.items, inputs.count}, report, &batch->plan);
    }
    return kiln_batch_plan((TextList){inputs.items, inputs.count}, output ? output : "", report, &batch->plan);
}

kiln_status kiln_bake_files(kiln_context *context, kiln_strings inputs, const char *output,
                            const kiln_read_options *read_options, const kiln_bake_options *bake_options,
                            kiln_report *report) {
    BakeSettings settings = {0};
    Batch batch = {bake_item, .settings = &settings, .page.command = "bake"};
    const FileChoice choice = {bake_options, &settings};
    batch.plan = (BatchPlan){.choose = kiln_choose_file_options, .choice = &choice};
    const bool is_ready = kiln_batch_begin(&batch, context, inputs, read_options, report) &&
                          kiln_resolve_bake_options(bake_options, batch.call.work.report, &settings) &&
                          plan_outputs(&batch, &settings, inputs, output);
    batch.page.path = settings.is_dry_run ? NULL : settings.page;
    return kiln_batch_finish(&batch, is_ready);
}
