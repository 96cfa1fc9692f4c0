#include "manual.h"

#include <string.h>

// Inside single quotes, and inside a specification of _arguments or _describe.
static void write_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\'", out);
        } else if (strchr("[]:\\", *text)) {
            fputc('\\', out);
        }
        fputc(*text, out);
    }
}

static void write_choice_action(FILE *out, const char *choices) {
    fputc('(', out);
    write_choices(out, choices);
    fputc(')', out);
}

// All that follows the flag's name.
static void write_meaning(FILE *out, const kiln_option *option) {
    fputc('[', out);
    write_text(out, description_of(option).text);
    fputc(']', out);
    if (option->value) {
        fputs(option->traits & KILN_TRAIT_OPTIONAL_VALUE ? "::" : ":", out);
        write_text(out, option->value);
        fputc(':', out);
        if (has_choices(option->value)) {
            write_choice_action(out, option->value);
        } else if (option->traits & (KILN_TRAIT_FILE | KILN_TRAIT_FOLDER)) {
            fputs(option->traits & KILN_TRAIT_FOLDER ? "_files -/" : "_files", out);
        } else {
            fputc(' ', out);
        }
    }
    fputs("' \\\n", out);
}

static void write_flag(FILE *out, const kiln_option *option) {
    fprintf(out, "        '%s--%s%s",
            option->type == KILN_OPTION_TEXTS || option->type == KILN_OPTION_PRESETS ? "*" : "", option->name,
            option->value ? "=" : "");
    write_meaning(out, option);
    if (option->letter) {
        fprintf(out, "        '-%c", option->letter);
        write_meaning(out, option);
    }
}

static void write_command(FILE *out, const Command *command) {
    fprintf(out, "%s)\n    [[ $PREFIX == --no* ]] && undoing=(\n", command->name); // sooner, they would double the list
    FOR_EACH_OPTION (option, command) {
        if (can_be_undone(command, option)) {
            fprintf(out, "        '--no-%s[Undo --%s]'\n", option->name, option->name);
        }
    }
    fputs("    )\n    _arguments -S $undoing '--help[List the options]' \\\n", out);
    FOR_EACH_OPTION (option, command) {
        write_flag(out, option);
    }
    if (has_choices(command->usage)) {
        fputs("        ':action:", out);
        write_choice_action(out, command->usage);
    } else {
        fprintf(out, "        '%s:input:_files", command->operands == OPERANDS_ONE_INPUT ? "" : "*");
    }
    fputs("'\n    ;;\n", out);
}

void write_zsh_completion(FILE *out) {
    fputs("#compdef kiln\n\nlocal -a kiln_commands=(\n    'help:List the commands, or the options of one'\n", out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, "    '%s:", command->name);
        write_text(out, command->purpose);
        fputs("'\n", out);
    }
    fputs(")\n"
          "if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
          "    compadd -- --help --version\n"
          "    return\n"
          "elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "    _describe command kiln_commands\n"
          "    return\n"
          "fi\n"
          "local -a undoing\n"
          "shift words\n"
          "((CURRENT--))\n"
          "case $words[1] in\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_command(out, command);
    }
    fputs("esac\n", out);
}
