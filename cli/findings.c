// What `kiln check` prints. The findings are its results, so they go to standard output.
#include "summary.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

typedef struct Tally {
    size_t of_severity[KILN_SEVERITY_ERROR + 1];
    size_t of_class[KILN_CLASS_ADVICE + 1];
    size_t all;
} Tally;

typedef struct Finding {
    const kiln_diagnostic *diagnostic;
    size_t order;
} Finding;

// Blocking before lossy before lossless.
static int badness(const kiln_diagnostic *diagnostic) {
    static const int OF_CLASS[] = {[KILN_CLASS_NONE] = 4,
                                   [KILN_CLASS_BLOCKING] = 3,
                                   [KILN_CLASS_LOSSY] = 2,
                                   [KILN_CLASS_LOSSLESS] = 1,
                                   [KILN_CLASS_ADVICE] = 0};
    return (int)kiln_diagnostic_severity(diagnostic) * 8 + OF_CLASS[kiln_diagnostic_class(diagnostic)];
}

static int compare_kinds(const Finding *a, const Finding *b) {
    const int order = badness(b->diagnostic) - badness(a->diagnostic);
    return order ? order : strcmp(kiln_diagnostic_code(a->diagnostic), kiln_diagnostic_code(b->diagnostic));
}

static int worst_first(const void *a, const void *b) {
    const int order = compare_kinds(a, b);
    return order ? order : ((const Finding *)a)->order < ((const Finding *)b)->order ? -1 : 1;
}

static void print_run(const Finding *run, size_t count, bool verbose) {
    static const char *const CLASSES[] = {[KILN_CLASS_NONE] = "not checked",
                                          [KILN_CLASS_BLOCKING] = "blocking",
                                          [KILN_CLASS_LOSSLESS] = "fixable without loss",
                                          [KILN_CLASS_LOSSY] = "fixable with loss",
                                          [KILN_CLASS_ADVICE] = "advice"};
    fputs("  ", stdout);
    print_severity(stdout, kiln_diagnostic_severity(run->diagnostic));
    printf(": %s (%s)\n", kiln_diagnostic_code(run->diagnostic), CLASSES[kiln_diagnostic_class(run->diagnostic)]);
    const size_t shown = verbose || count <= MAX_OF_A_CODE + 1 ? count : MAX_OF_A_CODE;
    for (size_t i = 0; i < shown; i++) {
        fputs("    ", stdout);
        print_cause(stdout, run[i].diagnostic);
        putchar('\n');
    }
    if (shown < count) {
        printf("    and %zu more like it; --verbose lists them\n", count - shown);
    }
    printf("    fix: %s\n", kiln_diagnostic_fix(run->diagnostic));
}

static void count_findings(const kiln_report *file, Tally *tally) {
    for (size_t i = 0; i < kiln_report_diagnostic_count(file); i++) {
        tally->of_severity[kiln_diagnostic_severity(kiln_report_diagnostic(file, i))]++;
        tally->of_class[kiln_diagnostic_class(kiln_report_diagnostic(file, i))]++;
        tally->all++;
    }
}

static void print_tally(const Tally *tally) {
    static const char *const WORDS[] = {"note", "warning", "error"};
    const char *separator = "";
    for (size_t severity = KILN_SEVERITY_ERROR + 1; severity-- > 0;) {
        const size_t count = tally->of_severity[severity];
        if (count) {
            printf("%s%zu %s%s", separator, count, WORDS[severity], plural(count));
            separator = ", ";
        }
    }
    fputs(tally->all ? "" : "no findings", stdout);
}

static void print_file(const Request *request, const kiln_report *file) {
    Tally tally = {0};
    count_findings(file, &tally);
    const size_t listed = tally.all - (request->options.quiet ? tally.of_severity[KILN_SEVERITY_NOTE] : 0);
    if (request->options.quiet && listed == 0) {
        return;
    }
    print_styled(stdout, STYLE_BOLD, kiln_report_input(file));
    fputs(": ", stdout);
    print_tally(&tally);
    putchar('\n');
    Finding *findings = listed ? calloc(tally.all, sizeof *findings) : NULL;
    if (!findings) {
        print_diagnostics(request, file);
        return;
    }
    for (size_t i = 0; i < tally.all; i++) {
        findings[i] = (Finding){kiln_report_diagnostic(file, i), i};
    }
    qsort(findings, tally.all, sizeof *findings, worst_first);
    for (size_t start = 0, end = 0; start < listed; start = end) {
        while (end < listed && compare_kinds(&findings[start], &findings[end]) == 0) {
            end++;
        }
        print_run(findings + start, end - start, request->options.verbose);
    }
    putchar('\n');
    free(findings);
}

static void print_outlook(const kiln_check_options *options, const Tally *tally) {
    const size_t lossless = tally->of_class[KILN_CLASS_LOSSLESS];
    const size_t lossy = tally->of_class[KILN_CLASS_LOSSY];
    const size_t blocking = tally->of_class[KILN_CLASS_BLOCKING];
    if (lossless + lossy) {
        printf(" `kiln bake --fix`%s would repair %zu",
               options->profile || options->max_joints || options->max_size ? " with the same limits" : "",
               lossless + lossy);
        if (lossless && lossy) {
            printf(" (%zu without loss, %zu with loss)", lossless, lossy);
        } else {
            fputs(lossy ? ", with loss" : ", without loss", stdout);
        }
    } else if (tally->all) {
        fputs(" `kiln bake --fix` would repair none", stdout);
    }
    if (blocking) {
        printf("; %zu %s blocking", blocking, blocking == 1 ? "is" : "are");
    }
    puts(tally->all ? "." : "");
}

void print_findings(const Request *request, const kiln_report *report, double seconds) {
    const size_t count = kiln_report_file_count(report);
    Tally tally = {0};
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        print_file(request, kiln_report_file(report, i));
        count_findings(kiln_report_file(report, i), &tally);
        failed += !kiln_report_ok(kiln_report_file(report, i));
    }
    print_diagnostics(request, report);
    if (request->options.quiet || count == 0) {
        return;
    }
    print_styled(stdout, kiln_report_ok(report) ? STYLE_GOOD : STYLE_ERROR,
                 kiln_report_ok(report) ? "Passed" : "Failed");
    if (failed && count > 1) {
        printf(": %zu of %zu files in %.2f s; ", failed, count, seconds);
    } else {
        printf(": %zu file%s in %.2f s; ", count, plural(count), seconds);
    }
    print_tally(&tally);
    putchar('.');
    print_outlook(&request->options.check, &tally);
    print_page(request->options.check.report, report);
}
