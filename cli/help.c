#include "help.h"

#include "terminal.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void print_overview(FILE *stream) {
    fprintf(stream, "kiln %s: an asset compiler for games\n\n", kiln_version());
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(stream, "  kiln %s %-*s %s\n", command->name, 32 - (int)strlen(command->name), command->usage,
                command->purpose);
    }
    fprintf(stream, "\nFor example: kiln bake models -o out --lod 0.5,0.2 --ktx2\n"
                    "`kiln COMMAND --help` lists the options, and `kiln --version` the libraries in use.\n");
}

void print_command_help(const Command *command) {
    printf("%s.\n\n  kiln %s %s [options]\n\n", command->purpose, command->name, command->usage);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (flag->commands & command->bit) {
            printf("  %s %-*s %s\n", flag->name, (command->bit == RENDER ? 41 : 36) - (int)strlen(flag->name),
                   flag->value ? flag->value : "", flag->help);
        }
    }
    printf("\nExits with 0 on success, 1 when a file failed, and 2 for wrong usage.\n");
}

enum {
    LONGEST_WORD = 40
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's, ignoring letter case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void suggest(Suggestion *suggestion, const char *candidate, size_t length) {
    const size_t given_length = least(suggestion->given_length, LONGEST_WORD);
    const size_t distance = edit_distance(suggestion->given, given_length, candidate, least(length, LONGEST_WORD));
    const bool is_prefix = given_length > 3 && strncmp(suggestion->given, candidate, least(given_length, length)) == 0;
    if ((distance <= 2 + length / 8 || is_prefix) && (!suggestion->best || distance < suggestion->best_distance)) {
        suggestion->best = candidate;
        suggestion->best_length = length;
        suggestion->best_distance = distance;
    }
}

static void format_fault(Fault *fault, const Suggestion *suggestion, const char *format, va_list arguments) {
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    if (suggestion && suggestion->best) {
        const size_t length = strlen(fault->text);
        snprintf(fault->text + length, sizeof fault->text - length, ". Did you mean %.*s?",
                 (int)suggestion->best_length, suggestion->best);
    }
}

static Fault complaint;

const char *last_complaint(void) {
    return complaint.text;
}

bool complain(const Command *command, const Suggestion *suggestion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_fault(&complaint, suggestion, format, arguments);
    va_end(arguments);
    print_styled(stderr, STYLE_ERROR, "error");
    fputs(": ", stderr);
    print_text(stderr, complaint.text);
    fprintf(stderr, "\nSee `kiln %s%s--help`.\n", command ? command->name : "", command ? " " : "");
    return false;
}

bool set_fault(Fault *fault, const Suggestion *suggestion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_fault(fault, suggestion, format, arguments);
    va_end(arguments);
    return false;
}
