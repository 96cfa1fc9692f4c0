// Warns of the input's faults that a bake without --fix carries into its output.
#include "bake/passes.h"

// A check changes nothing, and its findings go to a report of their own.
static bool find_faults(const Work *work, const BakeSettings *settings, Document *document, Report *findings) {
    Work checking = *work;
    checking.report = findings;
    findings->stance = STANCE_CHECKING;
    const Exam exam = {&checking, findings, document, .limits = &settings->limits};
    return kiln_examine_structure(&exam) && kiln_examine_data(&exam) && kiln_examine_tangents(&exam) &&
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
    const Stance before = report->stance;
    report->stance = STANCE_WARNING;
    if (others && fault->remedy == REMEDY_BLOCKING) {
        kiln_find_blocking(report, fault->code, place,
                           "%s%s; the output is not valid glTF either, and --fix cannot repair that", fault->message,
                           others);
    } else if (others) {
        kiln_find(report, fault->code, place,
                  "%s%s; the output is not valid glTF either, unless it is baked with --fix", fault->message, others);
    }
    report->stance = before;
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

// Passes repair some faults in passing, so the result of a faulty input is examined too.
bool kiln_run_warning_of_faults(const Work *work, const BakeSettings *settings, Document *document, Pass *passes) {
    Report input = {0};
    Report output = {0};
    const bool ok =
        (settings->options.fix || find_faults(work, settings, document, &input)) && passes(work, settings, document) &&
        (input.error_count == 0 ||
         (find_faults(work, settings, document, &output) && warn_of_each_kind(work->report, &input, &output)));
    kiln_report_clear(&input);
    kiln_report_clear(&output);
    return ok;
}
