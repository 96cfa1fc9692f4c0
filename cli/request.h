// What the command line asks for.
#pragma once

#include <kiln/config.h>

enum {
    EXIT_FILE_FAILED = 1,
    EXIT_USAGE = 2
};

typedef struct Request Request;

typedef void Printer(const Request *request, const kiln_report *report, double seconds);

typedef enum Operands {
    OPERANDS_ACTION, // one of the words of the usage
    OPERANDS_ONE_INPUT,
    OPERANDS_INPUTS,
} Operands;

typedef struct Command {
    const char *name;
    const char *usage;
    const char *purpose;
    Operands operands;
    bool needs_output;
    bool uses_cache;
    kiln_status (*run)(kiln_context *context, const Request *request, kiln_report *report);
    Printer *print;
} Command;

struct Request {
    const Command *command;
    kiln_strings inputs;
    kiln_config *config;
    bool has_project;
    kiln_options options;
};

// Ends with a row that has no name.
extern const Command COMMANDS[];

#define FOR_EACH_OPTION(option, command)                                                                               \
    for (const kiln_option *option = NULL; (option = kiln_option_next((command)->name, option));)
