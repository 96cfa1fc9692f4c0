#include "manual.h"

// It needs nothing of the bash-completion package. Where it offers no word, bash offers files.
static const char OPENING[] = "# bash completion for kiln\n"
                              "_kiln() {\n"
                              "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
                              "    local flags= operands= words=\n"
                              "    COMPREPLY=()\n"
                              "    # bash splits --flag=value at the sign.\n"
                              "    if [[ $word == = ]]; then\n"
                              "        word=\n"
                              "    elif [[ $before == = ]]; then\n"
                              "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    fi\n"
                              "    case ${COMP_WORDS[1]} in\n";

static const char CLOSING[] = "    if [[ $word == -* ]]; then\n"
                              "        words=$flags\n"
                              "    elif [[ -z $words ]]; then\n"
                              "        words=$operands\n"
                              "    fi\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _kiln kiln\n";

static void write_value(FILE *out, const kiln_option *option) {
    fprintf(out, "        --%s", option->name);
    if (option->letter) {
        fprintf(out, " | -%c", option->letter);
    }
    if (has_choices(option->value)) {
        fputs(") words='", out);
        write_choices(out, option->value);
        fputs("' ;;\n", out);
    } else if (option->traits & KILN_TRAIT_FOLDER) {
        fputs(") compopt +o default -o dirnames 2>/dev/null; return 0 ;;\n", out);
    } else {
        fputs(option->traits & (KILN_TRAIT_FILE | KILN_TRAIT_FOLDER)
                  ? ") return 0 ;;\n"
                  : ") compopt +o default 2>/dev/null; return 0 ;;\n",
              out);
    }
}

static void write_command(FILE *out, const Command *command) {
    fprintf(out, "    %s)\n        flags='--help", command->name);
    FOR_EACH_OPTION (option, command) {
        fprintf(out, " --%s", option->name);
    }
    fputs("'\n        [[ $word == --no* ]] && flags+='", out); // sooner, they would double the list
    FOR_EACH_OPTION (option, command) {
        if (can_be_undone(command, option)) {
            fprintf(out, " --no-%s", option->name);
        }
    }
    fputs("'\n", out);
    if (has_choices(command->usage)) {
        fputs("        operands='", out);
        write_choices(out, command->usage);
        fputs("'\n", out);
    }
    fputs("        case $before in\n", out);
    FOR_EACH_OPTION (option, command) {
        if (option->value) {
            write_value(out, option);
        }
    }
    fputs("        esac\n        ;;\n", out);
}

void write_bash_completion(FILE *out) {
    fputs(OPENING, out);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_command(out, command);
    }
    fputs("    esac\n"
          "    if ((COMP_CWORD == 1)) || [[ $before == help && $COMP_CWORD == 2 ]]; then\n"
          "        flags='--help --version' operands='help",
          out);
    for (const Command *command = COMMANDS; command->name; command++) {
        fprintf(out, " %s", command->name);
    }
    fprintf(out, "'\n    fi\n%s", CLOSING);
}
