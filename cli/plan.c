// What a bake has repaired, and what a dry run would do.
#include "summary.h"
#include "table.h"

#include <string.h>

enum {
    MAX_STEPS = 10, // of one pass
    MAX_PASSES = 64,
};

void print_fixes(const kiln_report *file, bool is_dry_run) {
    for (size_t i = 0; i < kiln_report_diagnostic_count(file); i++) {
        const kiln_diagnostic *diagnostic = kiln_report_diagnostic(file, i);
        if (kiln_diagnostic_is_fixed(diagnostic)) {
            fputs("  ", stdout);
            print_styled(stdout, STYLE_GOOD, is_dry_run ? "would fix" : "fixed");
            fputs(kiln_diagnostic_class(diagnostic) == KILN_CLASS_LOSSY ? ", with loss: " : ": ", stdout);
            print_cause(stdout, diagnostic);
            printf(" [%s]\n", kiln_diagnostic_code(diagnostic));
        }
    }
}

// That of `row`, from there on.
static void print_pass(Row row, size_t count, bool verbose) {
    const char *pass = text_of(row, "pass");
    size_t steps = 0;
    printf("  %s:\n", pass);
    for (; row.index < count; row.index++) {
        if (strcmp(text_of(row, "pass"), pass) == 0 && (++steps <= MAX_STEPS || verbose)) {
            fputs("    ", stdout);
            print_place(stdout, text_of(row, "pointer"), text_of(row, "name"));
            print_text(stdout, text_of(row, "action"));
            putchar('\n');
        }
    }
    if (steps > MAX_STEPS && !verbose) {
        printf("    and %zu more; --verbose lists them\n", steps - MAX_STEPS);
    }
}

void print_plan(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "plan");
    const char *printed[MAX_PASSES];
    size_t pass_count = 0;
    for (Row row = {file, "plan", 0}; row.index < count && pass_count < MAX_PASSES; row.index++) {
        size_t known = 0;
        while (known < pass_count && strcmp(printed[known], text_of(row, "pass")) != 0) {
            known++;
        }
        if (known == pass_count) {
            printed[pass_count++] = text_of(row, "pass");
            print_pass(row, count, verbose);
        }
    }
}
