#include "arguments.h"

#include "cache.h"
#include "help.h"
#include "values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is(const char *argument, const char *name) {
    return strcmp(argument, name) == 0;
}

static const char *long_form(const char *argument) {
    static const char *const FORMS[][2] = {
        {"-o", "--output"}, {"-j", "--jobs"}, {"-v", "--verbose"}, {"-q", "--quiet"}, {"-h", "--help"}};
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++) {
        if (is(argument, FORMS[i][0])) {
            return FORMS[i][1];
        }
    }
    return argument;
}

static const Flag *find_flag(const Command *command, const char *argument) {
    const size_t length = strcspn(argument, "=");
    Suggestion suggestion = {.given = argument, .given_length = length};
    bool is_for_another = false;
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        const bool matches = strlen(flag->name) == length && strncmp(flag->name, argument, length) == 0;
        if (matches && (flag->commands & command->bit)) {
            return flag;
        }
        is_for_another |= matches;
        if (flag->commands & command->bit) {
            suggest(&suggestion, flag->name, strlen(flag->name));
        }
    }
    complain(command, is_for_another ? NULL : &suggestion, "`kiln %s` has no option %.*s", command->name, (int)length,
             argument);
    return NULL;
}

// As opposed to a flag or an input. A misspelt word is taken for a choice, so that it gets a suggestion.
static bool could_be_a_choice(const Flag *flag, const char *argument) {
    if (!argument || argument[0] == '-' || strpbrk(argument, "./\\")) {
        return false;
    }
    Suggestion suggestion = {.given = argument, .given_length = strlen(argument)};
    for (const char *word = flag->value; *word;) {
        const size_t length = strcspn(word, "|");
        suggest(&suggestion, word, length);
        word += length + (word[length] == '|');
    }
    return (suggestion.best && suggestion.best_distance == 0) || access(argument, F_OK) != 0;
}

// Moves `*at` past the flag's value.
static bool parse_flag(Request *request, const char *argument, char ***at) {
    const Flag *flag = find_flag(request->command, argument);
    if (!flag) {
        return false;
    }
    const char *attached = strchr(argument, '=');
    if (!flag->value) {
        return attached ? complain(request->command, NULL, "%s takes no value", flag->name)
                        : set_value(request, flag, "");
    }
    const char *value = attached ? attached + 1 : (*at)[1];
    if (flag->type == OPTIONAL_CHOICE && !attached && !could_be_a_choice(flag, value)) {
        return set_value(request, flag, "");
    }
    if (!value || !*value || (!attached && strncmp(value, "--", 2) == 0)) {
        return complain(request->command, NULL, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
    }
    *at += !attached;
    return set_value(request, flag, value);
}

static bool check_operands(const Request *request) {
    const Command *command = request->command;
    if (command->bit == CACHE) {
        return check_cache_action(request);
    }
    if (request->inputs.count == 0 || (command->takes_one_input && request->inputs.count > 1)) {
        return complain(command, NULL, "%s: kiln %s %s",
                        request->inputs.count ? "too many inputs" : "there is no input", command->name, command->usage);
    }
    return request->output || request->bake.dry_run || (command->bit & (CHECK | INFO)) ||
           complain(command, NULL, "there is no output: kiln %s %s", command->name, command->usage);
}

static Parsed parse_options(Request *request, char **arguments) {
    bool options_ended = false;
    for (char **at = arguments; *at; at++) {
        const char *argument = options_ended ? *at : long_form(*at);
        if (options_ended || argument[0] != '-' || !argument[1]) {
            if (!append_text(&request->inputs, argument)) {
                return PARSED_WRONG;
            }
        } else if (is(argument, "--")) {
            options_ended = true;
        } else if (is(argument, "--help")) {
            print_command_help(request->command);
            return PARSED_ANSWERED;
        } else if (argument[1] == 'j' && isdigit((unsigned char)argument[2])) {
            if (!set_value(request, find_flag(request->command, "--jobs"), argument + 2)) {
                return PARSED_WRONG;
            }
        } else if (!parse_flag(request, argument, &at)) {
            return PARSED_WRONG;
        }
    }
    return check_operands(request) ? PARSED_WORK : PARSED_WRONG;
}

static const Command *find_command(const char *name) {
    Suggestion suggestion = {.given = name, .given_length = strlen(name)};
    for (const Command *command = COMMANDS; command->name; command++) {
        if (is(name, command->name)) {
            return command;
        }
        suggest(&suggestion, command->name, strlen(command->name));
    }
    complain(NULL, &suggestion, "there is no command %s", name);
    return NULL;
}

Parsed parse_arguments(int count, char **arguments, Request *request) {
    *request = (Request){0};
    kiln_context_options_init(&request->context);
    request->context.cache = true;
    kiln_read_options_init(&request->read);
    kiln_bake_options_init(&request->bake);
    kiln_recipe_options_init(&request->recipe);
    kiln_check_options_init(&request->check);
    kiln_texture_options_init(&request->texture);
    kiln_render_options_init(&request->render);
    const char *first = count > 1 ? long_form(arguments[1]) : NULL;
    const bool wants_help = first && (is(first, "--help") || is(first, "help"));
    if (!first || (wants_help && count == 2)) {
        print_overview(first ? stdout : stderr);
        return first ? PARSED_ANSWERED : PARSED_WRONG;
    }
    if (is(first, "--version")) {
        printf("kiln %s (%s, %s)\n", kiln_version(), kiln_build_info(), kiln_instruction_set());
        return PARSED_ANSWERED;
    }
    request->command = find_command(wants_help ? arguments[2] : first);
    if (request->command && wants_help) {
        print_command_help(request->command);
        return PARSED_ANSWERED;
    }
    return request->command ? parse_options(request, arguments + 2) : PARSED_WRONG;
}

void free_request(Request *request) {
    free((void *)request->inputs.items);
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        free_value(request, flag);
    }
}
