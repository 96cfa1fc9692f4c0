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
static void write_meaning(FILE *out, const Flag *flag) {
    fputc('[', out);
    write_text(out, flag->help);
    fputc(']', out);
    if (flag->value) {
        fputs(flag->type == OPTIONAL_CHOICE ? "::" : ":", out);
        write_text(out, flag->value);
        fputc(':', out);
        if (has_choices(flag->value)) {
            write_choice_action(out, flag->value);
        } else if (takes_path(flag)) {
            fputs(takes_folder(flag) ? "_files -/" : "_files", out);
        } else {
            fputc(' ', out);
        }
    }
    fputs("' \\\n", out);
}

static void write_flag(FILE *out, const Flag *flag) {
    fprintf(out, "        '%s%s%s", flag->type == TEXTS ? "*" : "", flag->name, flag->value ? "=" : "");
    write_meaning(out, flag);
    if (short_form(flag)) {
        fprintf(out, "        '-%c", short_form(flag));
        write_meaning(out, flag);
    }
}

static void write_command(FILE *out, const Command *command) {
    fprintf(out, "%s)\n    [[ $PREFIX == --no* ]] && undoing=(\n", command->name); // sooner, they would double the list
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (can_be_undone(command, flag)) {
            fprintf(out, "        '--no%s[undo %s]'\n", flag->name + 1, flag->name);
        }
    }
    fputs("    )\n    _arguments -S $undoing '--help[list the options]' \\\n", out);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (flag->commands & command->bit) {
            write_flag(out, flag);
        }
    }
    if (has_choices(command->usage)) {
        fputs("        ':action:", out);
        write_choice_action(out, command->usage);
    } else {
        fprintf(out, "        '%s:input:_files", command->takes_one_input ? "" : "*");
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
