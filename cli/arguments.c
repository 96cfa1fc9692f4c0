#include "arguments.h"

#include "cache.h"
#include "help.h"
#include "layers.h"
#include "project.h"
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

// Whether `longer` is `shorter` with a "no-" in it.
static bool is_negation(const char *longer, const char *shorter) {
    const char *no = strstr(longer, "-no-");
    const size_t start = no ? (size_t)(no - longer) : 0;
    return no && strncmp(longer, shorter, start) == 0 && is(no + 3, shorter + start);
}

// The flag that an argument undoes, as --no-ktx2 does --ktx2, and --optimize does --no-optimize. NULL if there is none.
static const Flag *find_undone(const Command *command, const char *argument) {
    const Flag *undone = NULL;
    for (const Flag *flag = FLAGS; flag->name && (command->bit & (BAKE | BUILD)); flag++) {
        if (!(flag->commands & command->bit)) {
            continue;
        }
        if (is(argument, flag->name)) {
            return NULL;
        }
        const bool undoes = flag->type == SWITCH_OFF
                                ? is_negation(flag->name, argument)
                                : strncmp(argument, "--no-", 5) == 0 && is(argument + 5, flag->name + 2);
        undone = undoes ? flag : undone;
    }
    return undone;
}

static bool take_value(Request *request, const Flag *flag, const char *text) {
    return (means_none(flag, text) || set_value(request, flag, text)) && add_setting(&request->flags, flag, text);
}

// Moves `*at` past the flag's value.
static bool parse_flag(Request *request, const char *argument, char ***at) {
    const Flag *undone = find_undone(request->command, argument);
    if (undone) {
        return take_value(request, undone, NULL);
    }
    const Flag *flag = find_flag(request->command, argument);
    if (!flag) {
        return false;
    }
    const char *attached = strchr(argument, '=');
    if (!flag->value) {
        return attached ? complain(request->command, NULL, "%s takes no value", flag->name)
                        : take_value(request, flag, "");
    }
    const char *value = attached ? attached + 1 : (*at)[1];
    if (flag->type == OPTIONAL_CHOICE && !attached && !could_be_a_choice(flag, value)) {
        return take_value(request, flag, "");
    }
    if (!value || !*value || (!attached && strncmp(value, "--", 2) == 0)) {
        return complain(request->command, NULL, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
    }
    *at += !attached;
    return take_value(request, flag, value);
}

// Sets the options again, now that all that lies below the flags is known.
static bool settle_options(Request *request) {
    if (!(request->command->bit & (BAKE | BUILD))) {
        return true;
    }
    if (request->command->bit == BAKE && !load_project(request)) {
        return false;
    }
    Request given = *request;
    init_request(request, given.command);
    request->inputs = given.inputs;
    request->picks_inputs = given.picks_inputs;
    request->project = given.project;
    request->flags = given.flags;
    free_values(&given);
    const Layer layers[] = {request->project ? request->project->defaults : (Layer){0}, request->flags};
    return apply_layers(request, layers, sizeof layers / sizeof *layers);
}

static bool check_operands(const Request *request) {
    const Command *command = request->command;
    if (command->bit == CACHE) {
        return check_cache_action(request);
    }
    if (request->project) {
        return request->output || request->bake.dry_run ||
               complain(command, NULL, "%s: there is no output: add \"output\", or give -o", request->project->path);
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
            if (!take_value(request, find_flag(request->command, "--jobs"), argument + 2)) {
                return PARSED_WRONG;
            }
        } else if (!parse_flag(request, argument, &at)) {
            return PARSED_WRONG;
        }
    }
    return settle_options(request) && check_operands(request) ? PARSED_WORK : PARSED_WRONG;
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
    init_request(request, NULL);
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
    free(request->flags.items);
    free_values(request);
    if (request->project) {
        free_project(request->project);
        free(request->project);
    }
}
