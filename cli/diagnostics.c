// Notes, warnings and errors, a line each.
#include "summary.h"
#include "terminal.h"

#include <string.h>

void print_severity(FILE *stream, kiln_severity severity) {
    static const char *const WORDS[] = {"note", "warning", "error"};
    static const Style STYLES[] = {STYLE_DIM, STYLE_WARNING, STYLE_ERROR};
    print_styled(stream, STYLES[severity], WORDS[severity]);
}

void print_place(FILE *stream, const char *pointer, const char *name) {
    if (*pointer) {
        print_text(stream, pointer);
        fprintf(stream, *name ? " \"%s\": " : ": ", fit_text(name, LONGEST_NAME).text);
    }
}

void print_cause(FILE *stream, const kiln_diagnostic *diagnostic) {
    print_place(stream, kiln_diagnostic_pointer(diagnostic), kiln_diagnostic_name(diagnostic));
    print_text(stream, kiln_diagnostic_message(diagnostic));
}

static void print_diagnostic(FILE *stream, const char *input, const kiln_diagnostic *diagnostic) {
    const kiln_severity severity = kiln_diagnostic_severity(diagnostic);
    fputs(severity == KILN_SEVERITY_NOTE ? "  " : "", stream);
    print_severity(stream, severity);
    fputs(": ", stream);
    if (input && severity != KILN_SEVERITY_NOTE) {
        print_text(stream, input);
        fputs(": ", stream);
    }
    print_cause(stream, diagnostic);
    fprintf(stream, " [%s]\n", kiln_diagnostic_code(diagnostic));
}

static bool repeats(const kiln_report *report, size_t index, const kiln_diagnostic *first) {
    const kiln_diagnostic *other = kiln_report_diagnostic(report, index);
    return other && kiln_diagnostic_is_fixed(other) == kiln_diagnostic_is_fixed(first) &&
           strcmp(kiln_diagnostic_code(other), kiln_diagnostic_code(first)) == 0;
}

// A run of one code is cut short, and its fix is given once.
void print_diagnostics(const Request *request, const kiln_report *report) {
    const bool wants_notes = !request->options.quiet && kiln_report_ok(report);
    for (size_t start = 0, end = 0; start < kiln_report_diagnostic_count(report); start = end) {
        const kiln_diagnostic *first = kiln_report_diagnostic(report, start);
        const kiln_severity severity = kiln_diagnostic_severity(first);
        while (repeats(report, end, first)) {
            end++;
        }
        if (kiln_diagnostic_is_fixed(first) || (severity == KILN_SEVERITY_NOTE && !wants_notes)) {
            continue;
        }
        FILE *stream = severity == KILN_SEVERITY_NOTE ? stdout : stderr;
        const bool shows_all = request->options.verbose || severity == KILN_SEVERITY_ERROR ||
                               strcmp(kiln_diagnostic_code(first), "KILN_MODEL_SKIPPED") == 0 ||
                               end - start <= MAX_OF_A_CODE + 1;
        const size_t shown = shows_all ? end - start : MAX_OF_A_CODE;
        fflush(stdout);
        for (size_t i = 0; i < shown; i++) {
            print_diagnostic(stream, kiln_report_input(report), kiln_report_diagnostic(report, start + i));
        }
        if (!shows_all) {
            fprintf(stream, "  and %zu more like it; --verbose lists them\n", end - start - shown);
        }
        if (severity != KILN_SEVERITY_NOTE) {
            fprintf(stream, "  fix: %s\n", kiln_diagnostic_fix(first));
        }
        fflush(stream);
    }
}
