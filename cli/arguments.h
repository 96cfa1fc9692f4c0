// Parses the command line.
#pragma once

#include "request.h"

typedef enum Parsed {
    PARSED_WORK,
    PARSED_ANSWERED, // help or the version has been printed
    PARSED_WRONG,    // the report has the fault
} Parsed;

// The request's inputs are gathered at the start of `arguments`. Destroy its config whatever the result.
Parsed parse_arguments(char **arguments, Request *request, kiln_report *report);
