// The report, for people: results on standard output, warnings and errors on standard error.
#pragma once

#include "request.h"

void print_summary(const Request *request, const kiln_report *report, double seconds);

// For the files that print its parts.
void print_figures(const kiln_report *file, bool verbose);
void print_sizes(double before, double after);
