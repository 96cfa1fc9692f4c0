#include "arguments.h"

#include "help.h"
#include "os/console.h"

#include <stdarg.h>
#include <string.h>

static const char PROJECT_FILE[] = "kiln.json";

__attribute__((format(printf, 2, 3))) static bool refuse(kiln_report *report, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    kiln_report_add_usage_error(report, message);
    return false;
}

static bool is(const char *argument, const char *name) {
    return strcmp(argument, name) == 0;
}

static bool asks_for_help(const char *argument) {
    return is(argument, "--help") || is(argument, "-h");
}

// NULL for the form that undoes a flag, and for a mistake.
static const kiln_option *find_option(const Command *command, const char *flag) {
    FOR_EACH_OPTION (option, command) {
        if (flag[1] == '-' ? is(flag + 2, option->name) : flag[1] == option->letter) {
            return option;
        }
    }
    return NULL;
}

// As opposed to a flag or an input. A misspelt word is taken for a choice, so that it gets a suggestion.
static bool could_be_a_choice(const kiln_option *option, const char *argument) {
    return argument[0] != '-' && !strpbrk(argument, "./\\") &&
           (has_word(option->value, argument) || !kiln_console_path_exists(argument));
}

// Moves `*at` past the flag's value.
static bool parse_flag(Request *request, char ***at, kiln_report *report) {
    char *flag = **at;
    const bool is_short = flag[1] != '-';
    char *equals = is_short ? NULL : strchr(flag, '=');
    const char *value = is_short && flag[2] ? flag + 2 : equals ? equals + 1 : NULL;
    if (equals) {
        *equals = '\0';
    }
    const kiln_option *option = find_option(request->command, flag);
    // Only a number may be attached to a letter, or -output would mean -o utput.
    if (is_short && (!option || (value && option->type != KILN_OPTION_UINT))) {
        return refuse(report, "%s has no option %s", request->command->name, flag);
    }
    const char *next = (*at)[1];
    if (option && option->value && !value && next &&
        (option->traits & KILN_TRAIT_OPTIONAL_VALUE ? could_be_a_choice(option, next) : strncmp(next, "--", 2) != 0)) {
        value = *++*at;
    }
    return kiln_config_set(request->config, option ? option->name : flag + 2, value, report) == KILN_OK;
}

// A command line that is complete in itself means the same in every folder.
static const char *project_to_read(const Request *request) {
    const kiln_options *options = &request->options;
    if (!options->reads_project || options->project || !kiln_console_path_exists(PROJECT_FILE)) {
        return options->reads_project ? options->project : NULL;
    }
    if (!request->inputs.count || (!options->output && !options->bake.dry_run)) {
        return PROJECT_FILE;
    }
    if (!options->quiet && !options->json) {
        printf("note: %s is not read, as the command line is complete; --config %s applies it\n", PROJECT_FILE,
               PROJECT_FILE);
    }
    return NULL;
}

static bool resolve_options(Request *request, kiln_report *report) {
    if (kiln_config_resolve(request->config, &request->options, report) != KILN_OK) {
        return false;
    }
    const char *project = is(request->command->name, "bake") ? project_to_read(request) : NULL;
    request->has_project = project;
    return !project || (kiln_config_read_project(request->config, project, report) == KILN_OK &&
                        kiln_config_resolve(request->config, &request->options, report) == KILN_OK);
}

static bool check_operands(const Request *request, kiln_report *report) {
    const Command *command = request->command;
    const size_t count = request->inputs.count;
    if (command->operands == OPERANDS_ACTION) {
        return (count == 1 && has_word(command->usage, request->inputs.items[0])) ||
               refuse(report, "say `kiln %s %s`", command->name, command->usage);
    }
    if (count == 0 || (command->operands == OPERANDS_ONE_INPUT && count > 1)) {
        return refuse(report, "%s: kiln %s %s", count ? "too many inputs" : "there is no input", command->name,
                      command->usage);
    }
    return request->options.output || request->options.bake.dry_run || !command->needs_output ||
           refuse(report, "there is no output: kiln %s %s", command->name, command->usage);
}

static Parsed parse_options(Request *request, char **arguments, kiln_report *report) {
    request->inputs.items = (const char *const *)arguments;
    bool options_ended = false;
    for (char **at = arguments; *at; at++) {
        if (options_ended || (*at)[0] != '-' || !(*at)[1]) {
            arguments[request->inputs.count++] = *at;
        } else if (is(*at, "--")) {
            options_ended = true;
        } else if (asks_for_help(*at)) {
            print_command_help(request->command);
            return PARSED_ANSWERED;
        } else if (!parse_flag(request, &at, report)) {
            return PARSED_WRONG;
        }
    }
    return resolve_options(request, report) && (request->has_project || check_operands(request, report)) ? PARSED_WORK
                                                                                                         : PARSED_WRONG;
}

Parsed parse_arguments(char **arguments, Request *request, kiln_report *report) {
    *request = (Request){0};
    const char *first = arguments[0];
    const bool wants_help = first && (asks_for_help(first) || is(first, "help"));
    if (!first || (wants_help && !arguments[1])) {
        print_overview(first ? stdout : stderr);
        return first ? PARSED_ANSWERED : PARSED_WRONG;
    }
    if (is(first, "--version")) {
        printf("kiln %s (%s, %s)\n", kiln_version(), kiln_build_info(), kiln_instruction_set());
        return PARSED_ANSWERED;
    }
    const char *name = arguments[wants_help];
    request->config = kiln_config_create(name, report);
    for (const Command *command = COMMANDS; command->name; command++) {
        request->command = is(name, command->name) ? command : request->command;
    }
    if (!request->config || !request->command) {
        return PARSED_WRONG;
    }
    if (wants_help) {
        print_command_help(request->command);
        return PARSED_ANSWERED;
    }
    return parse_options(request, arguments + 1, report);
}
