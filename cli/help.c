#include "help.h"

#include <stdarg.h>
#include <string.h>

enum {
    LINE_WIDTH = 120,
    HELP_COLUMN = 32,
};

__attribute__((format(printf, 2, 3))) static void append(HelpText *help, const char *format, ...) {
    const size_t length = strlen(help->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(help->text + length, sizeof help->text - length, format, arguments);
    va_end(arguments);
}

bool has_word(const char *words, const char *word) {
    for (const char *at = words; *at; at += strcspn(at, "|"), at += *at == '|') {
        if (strcspn(at, "|") == strlen(word) && strncmp(at, word, strlen(word)) == 0) {
            return true;
        }
    }
    return false;
}

bool starts_group(const kiln_option *option, const kiln_option *previous) {
    return !previous || strcmp(option->group, previous->group) != 0;
}

HelpText usage_of(const kiln_option *option) {
    HelpText usage = {""};
    append(&usage, "--%s", option->name);
    if (option->letter) {
        append(&usage, ", -%c", option->letter);
    }
    if (option->value) {
        append(&usage, option->traits & KILN_TRAIT_OPTIONAL_VALUE ? " [%s]" : " %s", option->value);
    }
    return usage;
}

static void append_default(HelpText *notes, const kiln_option *option) {
    const double initial = option->initial;
    if (initial < option->min) {
        return;
    }
    if (option->type == KILN_OPTION_CHOICE) {
        append(notes, "; default: %.*s", (int)strcspn(option->value, "|"), option->value);
    } else if (option->type == KILN_OPTION_COLOR) {
        append(notes, "; default: %08X", (unsigned)initial);
    } else if (option->type == KILN_OPTION_AMOUNT) {
        append(notes, "; default: %gGiB", initial / (1 << 30));
    } else if (option->type != KILN_OPTION_SWITCH && initial != 0) {
        append(notes, "; default: %g", initial);
    }
}

HelpText description_of(const kiln_option *option) {
    HelpText notes = {""}; // each starts with "; "
    if (option->max != 0 && !strchr(option->value, '|')) {
        append(&notes, option->traits & KILN_TRAIT_ABOVE_MIN ? "; above %g, up to %g" : "; %g to %g", option->min,
               option->max);
    }
    // A help text ends with its own default where that is not just the option's initial value.
    const char *own_default = strstr(option->help, " (default");
    if (own_default) {
        append(&notes, "; %.*s", (int)strlen(own_default) - 3, own_default + 2);
    } else {
        append_default(&notes, option);
    }
    if (option->needs) {
        append(&notes, "; needs --%s", option->needs);
    }
    if (option->type == KILN_OPTION_TEXTS) {
        append(&notes, "; may be repeated");
    }
    HelpText help = {""};
    append(&help, "%.*s", (int)(own_default ? (size_t)(own_default - option->help) : strlen(option->help)),
           option->help);
    if (*notes.text) {
        append(&help, " (%s)", notes.text + 2);
    }
    return help;
}

static void print_entry(const char *name, const char *text) {
    int column = printf("  %s", name);
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column >= HELP_COLUMN && (*name || column + 1 + length > LINE_WIDTH)) {
            column = 0;
            putchar('\n');
        }
        name = "";
        column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void print_overview(FILE *stream) {
    fprintf(stream, "kiln %s: an asset compiler for games\n\n", kiln_version());
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(stream, "  kiln %s %-*s %s\n", command->name, 32 - (int)strlen(command->name), command->usage,
                command->purpose);
    }
    fprintf(stream, "\nFor example: kiln bake models -o out --preset prop --preset web\n"
                    "`kiln COMMAND --help` lists a command's options, and `kiln --version` the libraries in use.\n");
}

static void print_presets(void) {
    puts("\nPresets (your own flags override a preset's, and --no-FLAG undoes one of a preset's flags):");
    const kiln_preset *preset;
    for (size_t i = 0; (preset = kiln_preset_at(i)); i++) {
        print_entry(preset->name, preset->purpose);
        print_entry("", preset->flags);
    }
}

void print_command_help(const Command *command) {
    printf("%s.\n\n  kiln %s %s [options]\n", command->purpose, command->name, command->usage);
    const kiln_option *previous = NULL;
    bool has_presets = false;
    FOR_EACH_OPTION (option, command) {
        if (starts_group(option, previous)) {
            if (has_presets) {
                print_presets();
            }
            has_presets = false;
            printf("\n%s:\n", option->group);
        }
        has_presets |= option->type == KILN_OPTION_PRESETS;
        print_entry(usage_of(option).text, description_of(option).text);
        previous = option;
    }
    puts("\nThe exit code is 0 on success, 1 when a file failed, and 2 for wrong usage.");
}
