// The report, for people: results on standard output, warnings and errors on standard error.
#pragma once

#include "request.h"

#include <stdio.h>

// One for each kind of command.
Printer print_summary;
Printer print_build;
Printer print_findings;
Printer print_info;

// For the files that print their parts.
enum {
    MAX_OF_A_CODE = 3,
    LONGEST_NAME = 64, // in columns
};

void print_severity(FILE *stream, kiln_severity severity);
// With a colon after it, unless the pointer is empty.
void print_place(FILE *stream, const char *pointer, const char *name);
// Its place and message.
void print_cause(FILE *stream, const kiln_diagnostic *diagnostic);
// All but those that were fixed.
void print_diagnostics(const Request *request, const kiln_report *report);
void print_fixes(const kiln_report *file, bool is_dry_run);
void print_plan(const kiln_report *file, bool verbose);
void print_figures(const kiln_report *file, bool verbose);
void print_tree(const kiln_report *file, bool verbose);
void print_sizes(double before, double after);
// `path` is that of --report, or NULL.
void print_page(const char *path, const kiln_report *report);
