#include "summary.h"

#include "os/console.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

void print_sizes(double before, double after) {
    printf("%s -> %s", format_number(before, AS_BYTES).text, format_number(after, AS_BYTES).text);
}

// An error of the call as a whole may be that the page could not be written.
void print_page(const char *path, const kiln_report *report) {
    bool is_written = path && kiln_report_file_count(report) && kiln_console_path_exists(path);
    for (size_t i = 0; is_written && i < kiln_report_diagnostic_count(report); i++) {
        // A folder that could not be searched is the only error of the run that leaves the page written.
        const kiln_diagnostic *diagnostic = kiln_report_diagnostic(report, i);
        is_written = kiln_diagnostic_severity(diagnostic) != KILN_SEVERITY_ERROR ||
                     strcmp(kiln_diagnostic_code(diagnostic), "KILN_NO_INPUT") == 0 ||
                     strcmp(kiln_diagnostic_code(diagnostic), "KILN_FILE_UNREADABLE") == 0;
    }
    if (is_written) {
        fputs("Report: ", stdout);
        print_text(stdout, path);
        putchar('\n');
    }
}

// A profile may have chosen in place of the options.
static kiln_lod_style lod_style_of(const Request *request, const kiln_report *report, const kiln_report *file) {
    static const char *const WORDS[] = {
        [KILN_LOD_STYLE_MSFT] = "msft", [KILN_LOD_STYLE_NAMES] = "names", [KILN_LOD_STYLE_FILES] = "files"};
    const Row settings = {kiln_report_row_count(file, "settings") ? file : report, "settings", 0};
    for (kiln_lod_style style = 0; style <= KILN_LOD_STYLE_FILES; style++) {
        if (strcmp(text_of(settings, "lodStyle"), WORDS[style]) == 0) {
            return style;
        }
    }
    return request->options.bake.lod_style;
}

static void print_lod_readers(const Request *request, const kiln_report *report) {
    static const char *const READERS[] = {
        [KILN_LOD_STYLE_MSFT] = "Levels are in MSFT_lod: UnityGLTF switches them, and three.js with a few lines. "
                                "Blender shows them all; most viewers show level 0.",
        [KILN_LOD_STYLE_NAMES] =
            "Levels are siblings named _LOD<n>: importers that group by name switch them; others draw all at once.",
        [KILN_LOD_STYLE_FILES] =
            "Each level is a file: switch them with THREE.LOD, or the visibility ranges of Godot and Bevy.",
    };
    for (size_t i = 0; i < kiln_report_file_count(report); i++) {
        if (kiln_report_row_count(kiln_report_file(report, i), "lods")) {
            puts(READERS[lod_style_of(request, report, kiln_report_file(report, i))]);
            return;
        }
    }
}

static void print_result(const Request *request, const kiln_report *file) {
    const Row totals = {file, "totals", 0};
    if (!request->options.bake.dry_run) {
        print_styled(stdout, STYLE_BOLD, kiln_report_output(file));
        fputs("  ", stdout);
        print_sizes(number(totals, "bytesBefore"), number(totals, "bytesAfter"));
        puts(kiln_report_is_cached(file) ? "  (cached)" : "");
        print_fixes(file, false);
        print_figures(file, request->options.verbose);
        return;
    }
    print_styled(stdout, STYLE_BOLD, kiln_report_input(file));
    printf("  %s", format_number(number(totals, "bytesBefore"), AS_BYTES).text);
    if (kiln_report_output(file)) {
        fputs(", would be written to ", stdout);
        print_text(stdout, kiln_report_output(file));
    }
    putchar('\n');
    print_fixes(file, true);
    print_plan(file, request->options.verbose);
}

static void print_closing(const Request *request, const kiln_report *report, size_t failed, double seconds) {
    const size_t count = kiln_report_file_count(report);
    const bool is_dry_run = request->options.bake.dry_run;
    double before = 0;
    double after = 0;
    size_t cached = 0;
    for (size_t i = 0; i < count; i++) {
        const Row totals = {kiln_report_file(report, i), "totals", 0};
        cached += kiln_report_is_cached(totals.report);
        before += kiln_report_ok(totals.report) ? number(totals, "bytesBefore") : 0;
        after += kiln_report_ok(totals.report) ? number(totals, "bytesAfter") : 0;
    }
    print_styled(stdout, failed ? STYLE_ERROR : STYLE_GOOD, is_dry_run ? "Dry run" : failed ? "Not all done" : "Done");
    printf(": %zu file%s in %.2f s", count - failed, plural(count - failed), seconds);
    if (is_dry_run) {
        fputs(", and nothing was written", stdout);
    } else if (count > 1) {
        fputs(", ", stdout);
        print_sizes(before, after);
    }
    if (cached) {
        printf("; %zu cached", cached);
    }
    if (failed) {
        printf("; %zu failed", failed);
    }
    putchar('\n');
}

void print_summary(const Request *request, const kiln_report *report, double seconds) {
    const size_t count = kiln_report_file_count(report);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_report *file = kiln_report_file(report, i);
        failed += !kiln_report_ok(file);
        if (kiln_report_ok(file) && !request->options.quiet) {
            print_result(request, file);
        }
        print_diagnostics(request, file);
    }
    print_diagnostics(request, report);
    if (request->options.quiet) {
        return;
    }
    if (failed < count) {
        print_lod_readers(request, report);
        print_closing(request, report, failed, seconds);
    }
    print_page(request->options.bake.report, report);
}

// A recipe's own tabs and line ends are kept; other control characters are not.
static void print_lines(const char *text) {
    while (*text) {
        const size_t length = strcspn(text, "\t\n");
        char *piece = strndup(text, length);
        print_text(stderr, piece ? piece : "");
        free(piece);
        text += length;
        if (*text) {
            fputs(*text++ == '\t' ? "\t" : "\n  ", stderr);
        }
    }
    fputc('\n', stderr);
}

void print_build(const Request *request, const kiln_report *report, double seconds) {
    const kiln_report *file =
        kiln_report_file_count(report) && !request->options.quiet ? kiln_report_file(report, 0) : NULL;
    for (size_t i = 0; file && i < kiln_report_row_count(file, "printed"); i++) {
        print_text(stderr, kiln_report_text(file, "printed", i, "where"));
        fputs(": ", stderr);
        print_lines(kiln_report_text(file, "printed", i, "text"));
    }
    print_summary(request, report, seconds);
}
