// Parses the command line.
#pragma once

#include "request.h"

typedef enum Parsed {
    PARSED_WORK,
    PARSED_ANSWERED, // help or the version has been printed
    PARSED_WRONG,    // the fault has been printed
} Parsed;

// Free the request whatever the result.
Parsed parse_arguments(int count, char **arguments, Request *request);
void free_request(Request *request);
