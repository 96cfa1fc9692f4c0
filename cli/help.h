// Help, and what is said about wrong usage.
#pragma once

#include "request.h"

#include <stdio.h>

void print_overview(FILE *stream);
void print_command_help(const Command *command);

// The known word that is closest to one that was given.
typedef struct Suggestion {
    const char *given;
    size_t given_length;
    const char *best; // NULL while none is close
    size_t best_length;
    size_t best_distance;
} Suggestion;

void suggest(Suggestion *suggestion, const char *candidate, size_t length);

// `command` and `suggestion` may be NULL. Returns false.
__attribute__((format(printf, 3, 4))) bool complain(const Command *command, const Suggestion *suggestion,
                                                    const char *format, ...);
// The message that `complain` printed last.
const char *last_complaint(void);
// As `complain`, but kept for the caller to print.
__attribute__((format(printf, 3, 4))) bool set_fault(Fault *fault, const Suggestion *suggestion, const char *format,
                                                     ...);
