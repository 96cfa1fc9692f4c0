#include "arguments.h"
#include "terminal.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

// By default glibc hands large blocks back to the kernel at once, and each is then faulted in anew by the next mesh or
// texture.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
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
        request->context.progress = progress_bar_update;
        request->context.user = &bar;
    }
    // What only looks at a model leaves nothing on disk.
    request->context.cache &= !(request->command->bit & (CHECK | INFO | RENDER)) && !request->bake.dry_run;
    kiln_context *context = kiln_context_create(&request->context);
    kiln_report *report = context ? kiln_report_create() : NULL;
    if (!report) {
        kiln_context_destroy(context);
        fputs("error: memory ran out\n", stderr);
        return EXIT_FILE_FAILED;
    }
    const kiln_status status = request->command->run(context, request, report);
    progress_bar_clear(&bar);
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

int main(int count, char **arguments) {
    keep_freed_memory();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    Request request;
    const Parsed parsed = parse_arguments(count, arguments, &request);
    const int code = parsed == PARSED_WORK ? run(&request) : parsed == PARSED_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    free_request(&request);
    return code;
}
