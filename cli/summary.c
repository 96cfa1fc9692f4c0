#include "summary.h"

#include "terminal.h"

#include <string.h>

enum {
    MOST_OF_A_CODE = 3
};

static void print_diagnostic(FILE *stream, const char *input, const kiln_diagnostic *diagnostic) {
    static const char *const WORDS[] = {"note", "warning", "error"};
    static const Style STYLES[] = {STYLE_DIM, STYLE_WARNING, STYLE_ERROR};
    const kiln_severity severity = kiln_diagnostic_severity(diagnostic);
    fputs(severity == KILN_SEVERITY_NOTE ? "  " : "", stream);
    print_styled(stream, STYLES[severity], WORDS[severity]);
    fputs(": ", stream);
    if (input && severity != KILN_SEVERITY_NOTE) {
        print_text(stream, input);
        fputs(": ", stream);
    }
    if (*kiln_diagnostic_pointer(diagnostic)) {
        print_text(stream, kiln_diagnostic_pointer(diagnostic));
        if (*kiln_diagnostic_name(diagnostic)) {
            fputs(" \"", stream);
            print_text(stream, kiln_diagnostic_name(diagnostic));
            fputs("\"", stream);
        }
        fputs(": ", stream);
    }
    print_text(stream, kiln_diagnostic_message(diagnostic));
    fprintf(stream, " [%s]\n", kiln_diagnostic_code(diagnostic));
}

static bool repeats(const kiln_report *report, size_t index, const kiln_diagnostic *first) {
    const kiln_diagnostic *other = kiln_report_diagnostic(report, index);
    return other && strcmp(kiln_diagnostic_code(other), kiln_diagnostic_code(first)) == 0;
}

// A run of one code is cut short, and its fix is given once.
static void print_diagnostics(const Request *request, const kiln_report *report) {
    const bool wants_notes = !request->quiet && kiln_report_ok(report);
    for (size_t start = 0, end = 0; start < kiln_report_diagnostic_count(report); start = end) {
        const kiln_diagnostic *first = kiln_report_diagnostic(report, start);
        const kiln_severity severity = kiln_diagnostic_severity(first);
        while (repeats(report, end, first)) {
            end++;
        }
        if (severity == KILN_SEVERITY_NOTE && !wants_notes) {
            continue;
        }
        FILE *stream = severity == KILN_SEVERITY_NOTE ? stdout : stderr;
        const bool shows_all = request->verbose || severity == KILN_SEVERITY_ERROR || end - start <= MOST_OF_A_CODE + 1;
        const size_t shown = shows_all ? end - start : MOST_OF_A_CODE;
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

static void print_size(double bytes) {
    static const char *const UNITS[] = {"B", "kB", "MB", "GB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit < 3; unit++) {
        bytes /= 1000;
    }
    printf("%.*f %s", unit && bytes < 100, bytes, UNITS[unit]);
}

void print_sizes(double before, double after) {
    print_size(before);
    fputs(" -> ", stdout);
    print_size(after);
}

static void print_lod_readers(const Request *request, const kiln_report *report) {
    static const char *const READERS[] = {
        [KILN_LOD_STYLE_MSFT] = "Levels are in MSFT_lod: UnityGLTF switches them; other viewers show level 0 only.",
        [KILN_LOD_STYLE_NAMES] =
            "Levels are siblings named _LOD<n>: importers that group by name switch them; others draw all at once.",
        [KILN_LOD_STYLE_FILES] =
            "Each level is a file: switch them with THREE.LOD, or the visibility ranges of Godot and Bevy.",
    };
    for (size_t i = 0; i < kiln_report_file_count(report); i++) {
        if (kiln_report_row_count(kiln_report_file(report, i), "lods")) {
            puts(READERS[request->bake.lod_style]);
            return;
        }
    }
}

void print_summary(const Request *request, const kiln_report *report, double seconds) {
    const size_t count = kiln_report_file_count(report);
    size_t failed = 0;
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_report *file = kiln_report_file(report, i);
        failed += !kiln_report_ok(file);
        if (kiln_report_ok(file) && !request->quiet) {
            const double sizes[] = {kiln_report_number(file, "totals", 0, "bytesBefore"),
                                    kiln_report_number(file, "totals", 0, "bytesAfter")};
            print_styled(stdout, STYLE_BOLD, kiln_report_output(file));
            fputs("  ", stdout);
            print_sizes(sizes[0], sizes[1]);
            putchar('\n');
            print_figures(file, request->verbose);
            before += sizes[0];
            after += sizes[1];
        }
        print_diagnostics(request, file);
    }
    print_diagnostics(request, report);
    if (request->quiet || failed == count) {
        return;
    }
    print_lod_readers(request, report);
    print_styled(stdout, failed ? STYLE_ERROR : STYLE_GOOD, failed ? "Not all done" : "Done");
    printf(": %zu file%s in %.2f s", count - failed, count - failed == 1 ? "" : "s", seconds);
    if (count > 1) {
        fputs(", ", stdout);
        print_sizes(before, after);
    }
    if (failed) {
        printf("; %zu failed", failed);
    }
    putchar('\n');
}
