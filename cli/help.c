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

// A help text states the default itself where that is not just the option's initial value.
static void append_default(HelpText *help, const kiln_option *option) {
    const double initial = option->initial;
    if (strstr(option->help, "(default") || initial < option->min) {
        return;
    }
    if (option->type == KILN_OPTION_CHOICE) {
        append(help, " (default: %.*s)", (int)strcspn(option->value, "|"), option->value);
    } else if (option->type == KILN_OPTION_COLOR) {
        append(help, " (default: %08X)", (unsigned)initial);
    } else if (option->type == KILN_OPTION_AMOUNT) {
        append(help, " (default: %gGiB)", initial / (1 << 30));
    } else if (option->type != KILN_OPTION_SWITCH && initial != 0) {
        append(help, " (default: %g)", initial);
    }
}

HelpText description_of(const kiln_option *option) {
    HelpText help = {""};
    const char *own_default = strstr(option->help, " (default");
    const size_t length = own_default ? (size_t)(own_default - option->help) : strlen(option->help);
    append(&help, "%.*s", (int)length, option->help);
    if (option->max != 0 && !strchr(option->value, '|')) {
        append(&help, option->traits & KILN_TRAIT_ABOVE_MIN ? "; above %g, up to %g" : "; %g to %g", option->min,
               option->max);
    }
    append(&help, "%s", option->help + length);
    append_default(&help, option);
    if (option->type == KILN_OPTION_TEXTS) {
        append(&help, "; may be repeated");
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
    puts("\nPresets (a flag overrides a preset wherever it stands, and --no-FLAG undoes one of its flags):");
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
