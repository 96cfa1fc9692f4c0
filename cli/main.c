#include "arguments.h"
#include "os/console.h"
#include "summary.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

static bool on_progress(void *bar, const char *file, const char *stage, size_t done, size_t total) {
    return !kiln_console_interruption() && (!bar || progress_bar_update(bar, file, stage, done, total));
}

static bool print_json(const kiln_report *report) {
    char *json = kiln_report_json(report);
    const bool printed = json && puts(json) >= 0;
    kiln_free(json);
    return printed;
}

static int run_out_of_memory(void) {
    fputs("error: memory ran out\n", stderr);
    return EXIT_FILE_FAILED;
}

static int run(Request *request, kiln_report *report) {
    kiln_options *options = &request->options;
    const double start = kiln_console_seconds();
    ProgressBar bar = {.last_drawn = start};
    if (!options->json && !options->quiet && kiln_console_is_terminal(stderr)) {
        options->context.user = &bar;
    }
    // What only looks at a model leaves nothing on disk.
    options->context.cache &= request->command->uses_cache && !options->bake.dry_run;
    options->context.progress = on_progress;
    kiln_console_tune_heap(options->context.memory_limit);
    kiln_console_catch_signals();
    kiln_context *context = kiln_context_create(&options->context);
    if (!context) {
        return run_out_of_memory();
    }
    const kiln_status status = request->command->run(context, request, report);
    kiln_context_destroy(context);
    progress_bar_clear(&bar);
    if (kiln_console_interruption()) {
        fputs("interrupted\n", stderr);
        return kiln_console_interruption();
    }
    bool printed = !options->json || print_json(report);
    options->quiet |= options->json;
    if (!options->json || status == KILN_BAD_USAGE) {
        request->command->print(request, report, kiln_console_seconds() - start);
    }
    printed &= fflush(stdout) == 0;
    return status == KILN_BAD_USAGE ? EXIT_USAGE : status == KILN_OK && printed ? EXIT_SUCCESS : EXIT_FILE_FAILED;
}

// Parsing stops at the first mistake, which may come before --json.
static bool asks_for_json(char **arguments) {
    while (*arguments && strcmp(*arguments, "--json") != 0 && strcmp(*arguments, "--") != 0) {
        arguments++;
    }
    return *arguments && strcmp(*arguments, "--json") == 0;
}

static int print_wrong_usage(const Command *command, const kiln_report *report, bool as_json) {
    if (as_json) {
        print_json(report);
    }
    const kiln_diagnostic *error = kiln_report_diagnostic(report, 0);
    if (error) {
        print_severity(stderr, KILN_SEVERITY_ERROR);
        fputs(": ", stderr);
        print_cause(stderr, error);
        fprintf(stderr, "\nSee `kiln %s%s--help`.\n", command ? command->name : "", command ? " " : "");
    }
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    kiln_report *report = kiln_report_create();
    if (!report) {
        return run_out_of_memory();
    }
    kiln_report_use_flag_names(report);
    arguments += count > 0;
    const bool wants_json = asks_for_json(arguments);
    Request request;
    const Parsed parsed = parse_arguments(arguments, &request, report);
    const int code = parsed == PARSED_WORK       ? run(&request, report)
                     : parsed == PARSED_ANSWERED ? EXIT_SUCCESS
                                                 : print_wrong_usage(request.command, report, wants_json);
    kiln_config_destroy(request.config);
    kiln_report_destroy(report);
    return code;
}
