// Drives the table of passes: their order, dry runs, timing and progress.
#include "bake/passes.h"

typedef struct PassRow {
    const char *name;
    Pass *run;
    bool is_wanted;
    DryRun dry_run;
} PassRow;

bool kiln_pass_prune(const Work *work, const BakeSettings *settings, Document *document) {
    return kiln_prune_around(work, settings, document, settings->options.merge ? kiln_pass_merge : NULL);
}

bool kiln_pass_fix(const Work *work, const BakeSettings *settings, Document *document) {
    return kiln_examine(
               &(Exam){work, work->report, document, &settings->limits, &settings->options, kiln_repair_images}) &&
           !kiln_document_arena(document)->failed;
}

static void report_settings(Report *report, const kiln_bake_options *options) {
    static const TableShape SETTINGS = {"settings", true, {"lodStyle"}};
    static const char *const STYLES[] = {
        [KILN_LOD_STYLE_MSFT] = "msft", [KILN_LOD_STYLE_NAMES] = "names", [KILN_LOD_STYLE_FILES] = "files"};
    if (kiln_wants_levels(options) || options->impostor != KILN_IMPOSTOR_NONE) {
        kiln_report_add_row(report, &SETTINGS, &KILN_TEXT(STYLES[options->lod_style]));
    }
}

static bool run_pass(const Work *work, const BakeSettings *settings, const PassRow *pass, Document *document) {
    static const TableShape TIMINGS = {"timings", false, {"pass", "seconds"}};
    Work own = *work;
    own.stage = pass->name;
    const double start = kiln_machine_seconds();
    const bool ok = pass->run(&own, settings, document);
    if (ok && settings->options.timings) {
        kiln_report_add_row(work->report, &TIMINGS,
                            (Cell[]){KILN_TEXT(pass->name), KILN_NUMBER(kiln_machine_seconds() - start)});
    }
    return ok;
}

static bool run_table(const Work *work, const BakeSettings *settings, Document *document) {
    const kiln_bake_options *options = &settings->options;
#define ROW(name, when, dry_run) {#name, kiln_pass_##name, (when), DRY_RUN_##dry_run},
    const PassRow passes[] = {KILN_PASSES(ROW)};
#undef ROW
    report_settings(work->report, options);
    for (const PassRow *pass = passes; pass < passes + KILN_COUNT_OF(passes); pass++) {
        const bool runs = pass->is_wanted && !(options->dry_run && pass->dry_run == DRY_RUN_SKIPS);
        if (runs && !run_pass(work, settings, pass, document)) {
            return false;
        }
    }
    return true;
}

bool kiln_run_passes(const Work *work, const BakeSettings *settings, Document *document) {
    return kiln_run_warning_of_faults(work, settings, document, run_table);
}
