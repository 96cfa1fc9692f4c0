// Help, from the tables of commands, options and presets.
#pragma once

#include "request.h"

#include <stdio.h>

void print_overview(FILE *stream);
void print_command_help(const Command *command);

typedef struct HelpText {
    char text[320];
} HelpText;

// Such as "--jobs, -j N".
HelpText usage_of(const kiln_option *option);
// The option's help, with its range and its default.
HelpText description_of(const kiln_option *option);
// Whether the option starts a group. `previous` is the command's option before it, or NULL.
bool starts_group(const kiln_option *option, const kiln_option *previous);
// Whether `word` is among the words that '|' separates in `words`.
bool has_word(const char *words, const char *word);
