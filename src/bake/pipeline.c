// Drives the table of passes: their order, dry runs, timing and progress. Also warns of the input's faults that a bake
// without --fix carries into its output.
#include "bake/passes.h"

void kiln_list_step(Report *report, const char *pass, Place place, const char *format, ...) {
    static const TableShape PLAN = {"plan", false, {"pass", "pointer", "name", "action"}};
    Arena scratch = {0};
    const char *pointer = place.list ? kiln_arena_format(&scratch, "/%s/%u", place.list, place.index) : "";
    va_list arguments;
    va_start(arguments, format);
    const char *action = kiln_arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    kiln_report_add_row(report, &PLAN,
                        (const Cell[]){KILN_TEXT(pass), KILN_TEXT(pointer), KILN_TEXT(place.name ? place.name : ""),
                                       KILN_TEXT(action)});
    report->arena.failed |= !kiln_arena_finish(&scratch);
}

// A check changes nothing, and its findings go to a report of their own.
static bool find_faults(const Work *work, const BakeSettings *settings, Document *document, Report *findings) {
    Work checking = *work;
    checking.report = findings;
    findings->finding_mode = FINDINGS_CHECKING;
    const Checker checker = {&checking, findings, document, .limits = &settings->limits};
    return kiln_examine_structure(&checker) && kiln_examine_data(&checker) && kiln_examine_tangents(&checker) &&
           !findings->arena.failed;
}

static bool is_like(const Diagnostic *diagnostic, const Diagnostic *fault) {
    return diagnostic->code == fault->code && diagnostic->remedy == fault->remedy &&
           diagnostic->severity != SEVERITY_NOTE;
}

static bool has_like(const Report *report, const Diagnostic *fault) {
    for (uint32_t i = 0; i < report->diagnostics.count; i++) {
        if (is_like(&report->diagnostics.items[i], fault)) {
            return true;
        }
    }
    return false;
}

static void warn(Report *report, const Diagnostic *fault, uint32_t count) {
    const Place place = {.below = fault->pointer, .name = fault->name};
    const char *others = count > 1 ? kiln_arena_format(&report->arena, " (and %u more like it)", count - 1) : "";
    const FindingMode before = report->finding_mode;
    report->finding_mode = FINDINGS_WARNING;
    if (others && fault->remedy == REMEDY_BLOCKING) {
        kiln_find_blocking(report, fault->code, place,
                           "%s%s; the output is not valid glTF either, and --fix cannot repair that", fault->message,
                           others);
    } else if (others) {
        kiln_find(report, fault->code, place,
                  "%s%s; the output is not valid glTF either, unless it is baked with --fix", fault->message, others);
    }
    report->finding_mode = before;
}

// One warning for each kind of fault, at its first place in the input, unless reading or a pass has given one.
static bool warn_of_each_kind(Report *report, const Report *input, const Report *output) {
    Arena scratch = {0};
    uint32_t *firsts = KILN_ALLOC(&scratch, uint32_t, input->diagnostics.count);
    uint32_t *counts = KILN_ZEROED(&scratch, uint32_t, input->diagnostics.count);
    const Diagnostic *faults = input->diagnostics.items;
    const bool ok = !scratch.failed;
    uint32_t kinds = 0;
    for (uint32_t i = 0; ok && i < input->diagnostics.count; i++) {
        if (faults[i].severity != SEVERITY_ERROR) {
            continue;
        }
        uint32_t kind = 0;
        while (kind < kinds && !is_like(&faults[firsts[kind]], &faults[i])) {
            kind++;
        }
        if (kind == kinds) {
            firsts[kinds++] = i;
        }
        counts[kind]++;
    }
    for (uint32_t kind = 0; kind < kinds; kind++) {
        const Diagnostic *fault = &faults[firsts[kind]];
        if (has_like(output, fault) && !has_like(report, fault)) {
            warn(report, fault, counts[kind]);
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}

typedef struct PassRow {
    const char *name;
    Pass *run;
    bool is_wanted;
    DryRun dry_run;
} PassRow;

bool kiln_pass_prune(const Work *work, const BakeSettings *settings, Document *document) {
    Pass *const passes[] = {settings->options.merge ? kiln_pass_merge : NULL,
                            settings->options.simplify > 0 ? kiln_pass_simplify : NULL};
    return kiln_prune_around(work, settings, document, passes, KILN_COUNT_OF(passes));
}

bool kiln_pass_fix(const Work *work, const BakeSettings *settings, Document *document) {
    return kiln_examine(
               &(Checker){work, work->report, document, &settings->limits, &settings->options, kiln_repair_images}) &&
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

// Some passes repair faults as a side effect, so the result of a faulty input is checked too.
bool kiln_run_passes(const Work *work, const BakeSettings *settings, Document *document) {
    Report input = {0};
    Report output = {0};
    const bool ok = (settings->options.fix || find_faults(work, settings, document, &input)) &&
                    run_table(work, settings, document) &&
                    (input.error_count == 0 || (find_faults(work, settings, document, &output) &&
                                                warn_of_each_kind(work->report, &input, &output)));
    kiln_report_clear(&input);
    kiln_report_clear(&output);
    return ok;
}
