#include "arguments.h"
#include "help.h"
#include "signals.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

// By default glibc hands large blocks back to the kernel at once, and each is then faulted in anew by the next mesh or
// texture. What is kept, is kept for each thread, which a low limit cannot afford.
static void keep_freed_memory(uint64_t memory_limit) {
    const uint64_t most = 128 << 20;
    const int kept = (int)(memory_limit && memory_limit / 64 < most ? memory_limit / 64 + (1 << 20) : most);
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, kept / 4);
    mallopt(M_TRIM_THRESHOLD, kept);
#else
    (void)kept;
#endif
}

static bool on_progress(void *bar, const char *file, const char *stage, size_t done, size_t total) {
    return !interruption_status() && (!bar || progress_bar_update(bar, file, stage, done, total));
}

static bool print_json(const kiln_report *report) {
    char *json = kiln_report_json(report);
    const bool printed = json && puts(json) >= 0;
    kiln_free(json);
    return printed;
}

static int run(Request *request) {
    const double start = seconds_now();
    ProgressBar bar = {.last_drawn = start};
    if (!request->json && !request->quiet && progress_bar_is_possible()) {
        request->context.user = &bar;
    }
    // What only looks at a model leaves nothing on disk.
    request->context.cache &= !(request->command->bit & (CHECK | INFO | RENDER)) && !request->bake.dry_run;
    request->context.progress = on_progress;
    keep_freed_memory(request->context.memory_limit);
    catch_signals();
    kiln_context *context = kiln_context_create(&request->context);
    kiln_report *report = context ? kiln_report_create() : NULL;
    if (!report) {
        kiln_context_destroy(context);
        fputs("error: memory ran out\n", stderr);
        return EXIT_FILE_FAILED;
    }
    const kiln_status status = request->command->run(context, request, report);
    progress_bar_clear(&bar);
    if (interruption_status()) {
        fputs("interrupted\n", stderr);
        kiln_report_destroy(report);
        kiln_context_destroy(context);
        return interruption_status();
    }
    bool printed = !request->json || print_json(report);
    request->quiet |= request->json;
    if (!request->json || status == KILN_BAD_USAGE) {
        request->command->print(request, report, seconds_now() - start);
    }
    printed &= fflush(stdout) == 0;
    kiln_report_destroy(report);
    kiln_context_destroy(context);
    return status == KILN_BAD_USAGE ? EXIT_USAGE : status == KILN_OK && printed ? EXIT_SUCCESS : EXIT_FILE_FAILED;
}

// Parsing stops at the first mistake, which may come before --json.
static bool asks_for_json(char **arguments) {
    while (*arguments && strcmp(*arguments, "--json") != 0 && strcmp(*arguments, "--") != 0) {
        arguments++;
    }
    return *arguments && strcmp(*arguments, "--json") == 0;
}

static int refuse_usage(char **arguments) {
    kiln_report *report = asks_for_json(arguments) ? kiln_report_create() : NULL;
    if (report) {
        kiln_report_add_usage_error(report, last_complaint());
        print_json(report);
        kiln_report_destroy(report);
    }
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    Request request;
    const Parsed parsed = parse_arguments(count, arguments, &request);
    const int code = parsed == PARSED_WORK       ? run(&request)
                     : parsed == PARSED_ANSWERED ? EXIT_SUCCESS
                                                 : refuse_usage(arguments);
    free_request(&request);
    return code;
}
